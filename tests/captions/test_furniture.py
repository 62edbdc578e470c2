from datetime import date

import pytest

from wdw_core.captions.pairs import Pair

SCENE = "Angela Merkel waves to visitors in Berlin."
WAVING = (Pair("Angela Merkel", "wave"),)


@pytest.mark.parametrize(
    ("template", "credit"),
    [
        ("{} (AP Photo/Jane Doe, File)", "AP Photo/Jane Doe, File"),
        ("{} REUTERS/Jane Doe/File Photo - RC1234567890", "REUTERS/Jane Doe/File Photo"),
        ("{} Jane Doe/Pool via REUTERS", "Jane Doe/Pool via REUTERS"),
        ("{} (Photo by Jane Doe/Getty Images)", "Jane Doe/Getty Images"),
        ("{} (Photo by Jane DOE / AFP) (Photo credit should read JANE DOE/AFP via Getty Images)",
         "JANE DOE/AFP via Getty Images"),
        ("{} EPA-EFE/JANE DOE", "EPA-EFE/JANE DOE"),
        ("Mandatory Credit: Photo by Jane Doe/Shutterstock (1234567a){}", "Jane Doe/Shutterstock"),
        ("{} Photographer: Jane Doe/Bloomberg", "Jane Doe/Bloomberg"),
        ("{} Credit... Jane Doe for The New York Times", "Jane Doe for The New York Times"),
        ("{} (Jane Doe)", "Jane Doe"),
        ("{} Jane Doe", "Jane Doe"),
        ("Photo by Jane Doe. {}", "Jane Doe"),
        ("Photo: {}", None),
    ],
)  # fmt: skip
def test_the_photographer_is_the_credit_and_never_a_person(read, template, credit):
    reading = read(template.format(SCENE))
    assert (reading.pairs, reading.credit) == (WAVING, credit)


@pytest.mark.parametrize(
    "lead",
    [
        "FILE - ",
        "TOPSHOT - ",
        "(FILES) ",
        "FILE PHOTO: ",
        "SANTA MONICA, CALIFORNIA - MAY 01: ",
        "WALTER REED, Md., May 1, 2010 -- ",
        "Tennis - Roland Garros - Paris, France - May 1, 2010 ",
    ],
)
def test_labels_and_datelines_leave_no_trace(read, lead):
    assert read(lead + SCENE).pairs == WAVING


@pytest.mark.parametrize(
    ("template", "rights"),
    [
        ("(GERMANY OUT) {}", "GERMANY OUT"),
        ("{} EDITORIAL USE ONLY. NO SALES.", "EDITORIAL USE ONLY; NO SALES"),
        ("{} ATTENTION EDITORS - NO ARCHIVE.", "ATTENTION EDITORS - NO ARCHIVE"),
        ("{}", None),
    ],
)
def test_restrictions_are_kept_apart(read, template, rights):
    reading = read(template.format(SCENE))
    assert (reading.pairs, reading.rights) == (WAVING, rights)


def test_markup_and_entities_are_resolved(by_name):
    caption = "<p>Beyonc&eacute; Knowles &amp;amp; Shaquille O&#39;Neal pose&nbsp;together.</p>"
    assert by_name(caption, "verb") == {"Beyoncé Knowles": "pose", "Shaquille O'Neal": "pose"}


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("on Tuesday, Sept. 3, 2019", date(2019, 9, 3)),
        ("on 3rd September 2019", date(2019, 9, 3)),
        ("on September 3, 2019 - 03 Sep 2019", date(2019, 9, 3)),
        ("on 2019-09-03", date(2019, 9, 3)),
        ("on May 1, 2019, and on May 2, 2019", None),
        ("on February 30, 2019", None),
        ("on 03/09/2019", None),
        ("in September 2019", None),
    ],
)
def test_only_one_unambiguous_date_is_taken(read, text, taken):
    assert read(f"Angela Merkel waves {text}.").taken == taken
