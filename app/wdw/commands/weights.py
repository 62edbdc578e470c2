"""`wdw weights`"""

import click

from wdw_core.errors import WdwError


@click.command()
@click.option("--fetch", is_flag=True, help="Fetch those that are missing.")
def weights(fetch: bool) -> None:
    """List the model files, with their licences."""
    from wdw_core.weights import MODELS

    problems = []
    for file in MODELS:
        try:
            path = file.fetch() if fetch else file.at_hand()
        except WdwError as error:
            path = None
            problems.append(str(error))
        click.echo(f"{file.name:<45} {file.licence:<11} {path.parent if path else 'missing'}")
    if problems:
        raise WdwError("\n".join(problems))
