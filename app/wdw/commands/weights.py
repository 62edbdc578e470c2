"""`wdw weights`"""

import click

from wdw_core.errors import WdwError


@click.command()
@click.option("--fetch", is_flag=True, help="Fetch those that are missing.")
@click.option("--actions", is_flag=True, help="Also fetch those of `wdw run --actions`, which are 1.5 GB.")
def weights(fetch: bool, actions: bool) -> None:
    """List the model files, with their licences."""
    from wdw_core.weights import ACTION_MODELS, MODELS

    problems = []
    for file in (*MODELS, *ACTION_MODELS):
        is_wanted = actions or file not in ACTION_MODELS
        try:
            path = file.fetch() if fetch and is_wanted else file.at_hand()
        except WdwError as error:
            path = None
            problems.append(str(error))
        absence = "missing" if is_wanted else "only for --actions"
        click.echo(f"{file.name:<45} {file.licence:<11} {path.parent if path else absence}")
    if problems:
        raise WdwError("\n".join(problems))
