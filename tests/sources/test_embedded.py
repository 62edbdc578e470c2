import io
import struct
import zlib
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from sources.crawl_files import photo
from support.heic import HEIC
from wdw_core.sources.embedded import Embedded, read_embedded
from wdw_core.sources.xmp.regions import upright_area

PEOPLE = "<e:PersonInImage><r:Bag><r:li>Left</r:li><r:li>Right</r:li></r:Bag></e:PersonInImage>"
CAPTION = """<dc:description><r:Alt><r:li xml:lang="fr">en français</r:li>
    <r:li xml:lang="en-GB">in XMP</r:li></r:Alt></dc:description>"""
VOCABULARY = "http://ns.useplus.org/ldf/vocab/"


def xmp(body="", attributes=""):
    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/"
        xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:x="http://ns.adobe.com/xap/1.0/rights/">
        <r:Description {attributes}>{body}</r:Description></r:RDF>""".encode()


def exif(description):
    tags = Image.Exif()
    tags[ExifTags.Base.ImageDescription] = description
    return tags


def iim(fields):
    return b"".join(struct.pack(">BBBH", 0x1C, 2, tag, len(value)) + value for tag, value in fields.items())


def with_iptc(jpeg, fields):
    data = iim(fields)
    block = b"Photoshop 3.0\x008BIM\x04\x04\x00\x00" + struct.pack(">I", len(data)) + data
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + jpeg[2:]


def test_xmp_comes_before_iptc_and_iptc_before_exif():
    iptc, tags = {120: b"in IPTC"}, exif("in EXIF")
    assert read_embedded(with_iptc(photo(exif=tags, xmp=xmp(CAPTION)), iptc)).caption == "in XMP"
    assert read_embedded(with_iptc(photo(exif=tags, xmp=b"<broken"), iptc)).caption == "in IPTC"
    assert read_embedded(photo(exif=tags)).caption == "in EXIF"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_is_read_as_agencies_write_it(encoding):
    fields = {120: "the café’s door".encode(encoding), 55: b"20240301", 110: b"Desk", 116: b"Reserved"}
    expected = Embedded("the café’s door", date(2024, 3, 1), "Desk", "Reserved")
    assert read_embedded(with_iptc(photo(), fields)) == expected


@pytest.mark.parametrize("noise", ["OLYMPUS DIGITAL CAMERA", "SONY DSC", "default", "   "])
def test_what_cameras_write_is_no_caption(noise):
    assert read_embedded(photo(exif=exif(noise))).caption is None


@pytest.mark.parametrize(
    ("body", "attributes"),
    [
        ("", f'plus:DataMining="{VOCABULARY}DMI-PROHIBITED-AIMLTRAINING"'),
        (f"<plus:DataMining>{VOCABULARY}DMI-PROHIBITED-AIMLTRAINING</plus:DataMining>", ""),
        (f'<plus:DataMining r:resource="{VOCABULARY}DMI-PROHIBITED-AIMLTRAINING"/>', ""),
    ],
)
def test_a_prohibition_is_flagged_and_joins_the_rights(body, attributes):
    terms = "<x:UsageTerms><r:Alt><r:li>Editorial use</r:li></r:Alt></x:UsageTerms>"
    found = read_embedded(with_iptc(photo(xmp=xmp(body + terms, attributes)), {116: b"Reserved"}))
    assert (found.mining_forbidden, found.rights) == (
        True,
        "Reserved; Editorial use; DMI-PROHIBITED-AIMLTRAINING",
    )


def test_a_permission_is_not_flagged():
    assert read_embedded(photo(xmp=xmp("", f'plus:DataMining="{VOCABULARY}DMI-ALLOWED"'))) == Embedded()


def test_people_are_given_only_where_there_is_no_caption():
    assert read_embedded(photo(xmp=xmp(PEOPLE))).people == ("Left", "Right")
    assert read_embedded(photo(xmp=xmp(PEOPLE), exif=exif("in EXIF"))).people == ()


@given(st.integers(0, 700), st.binary(max_size=8))
def test_a_damaged_photo_raises_nothing(place, damage):
    data = with_iptc(photo(xmp=xmp(CAPTION), exif=exif("in EXIF")), {120: b"in IPTC"})
    assert isinstance(read_embedded(data[:place] + damage + data[place + 4 :]), Embedded)


def test_the_reference_image_of_iptc_is_read(shared):
    found = read_embedded((shared / "data/IPTC-PhotometadataRef-Std2021.1.jpg").read_bytes())
    assert "description aka caption" in found.caption and "Usage Terms" in found.rights


def with_regions(*regions):
    items = "".join(
        f"""<r:li><r:Description m:Name="{name}" m:Type="{kind}">
            <m:Area a:x="{x}" a:y="0.2" a:w="0.1" a:h="0.3"/></r:Description></r:li>"""
        for name, kind, x in regions
    )
    return xmp(
        f"""{PEOPLE}<m:Regions r:parseType="Resource" xmlns:a="http://ns.adobe.com/xmp/sType/Area#"
        xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/">
        <m:RegionList><r:Bag>{items}</r:Bag></m:RegionList></m:Regions>"""
    )


def test_named_faces_are_tags_even_under_a_caption():
    regions = [("left", "Face", 0.25), ("Rex", "Pet", 0.5), ("Unknown", "Face", 0.7), ("Far", "Face", "nan")]
    tags = read_embedded(photo(xmp=with_regions(*regions), exif=exif("in EXIF"))).tags
    assert tags == (("left", (0.25, 0.2, 0.1, 0.3)), ("Far", None), ("Right", None))


def test_a_region_of_no_type_is_no_person():
    packet = with_regions(("Crop", "", 0.5)).replace(b' m:Type=""', b"")
    assert [tag.name for tag in read_embedded(photo(xmp=packet)).tags] == ["Left", "Right"]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_turns_with_its_photo(orientation):
    stored, file, turn = Image.new("L", (200, 100)), io.BytesIO(), Image.Exif()
    stored.paste(255, (40, 5, 60, 35))
    turn[0x0112] = orientation
    stored.save(file, "JPEG", exif=turn, xmp=with_regions(("Ada", "Face", 0.25)))
    upright = ImageOps.exif_transpose(Image.open(file)).point(lambda grey: grey > 128)
    expected = upright_area(upright.getbbox(), *upright.size)
    assert read_embedded(file.getvalue()).tags[0].area == pytest.approx(expected)


def test_a_tag_is_a_name_that_a_reviewer_can_correct():
    regions = [("Ada&#10;  King", "Face", 0.25), ("x" * 201, "Face", 0.5), ("Ben&#155;2J", "Face", 0.7)]
    tags = read_embedded(photo(xmp=with_regions(*regions))).tags
    assert [tag.name for tag in tags] == ["Ada King", "Left", "Right"]


WESTERN = "José Muñoz, left, speaks as Jürgen Köhler listens."
CENTRAL = "Lech Wałęsa, left, speaks as Jiří Dvořák listens."


@pytest.mark.parametrize(
    ("written", "caption"),
    [
        (WESTERN.encode("mac-roman"), WESTERN),
        (WESTERN.encode("cp1252"), WESTERN),
        (CENTRAL.encode("cp1250"), CENTRAL),
        (f"{CENTRAL} ř".encode()[:-1], CENTRAL),
        ("He said “".encode()[:-1], "He said"),
        ("A song by Beyoncé".encode("cp1252"), "A song by Beyoncé"),
        (WESTERN.encode().decode("cp1252").encode(), WESTERN),
        (CENTRAL.encode().decode("latin-1").encode(), CENTRAL),
        (WESTERN.encode().decode("mac-roman").encode(), WESTERN),
        ("Petr Čech waves.".encode().decode("cp1252").encode(), "Petr Čech waves."),
        ("Viktor Orbán waves.".encode().decode("mac-roman").encode(), "Viktor Orbán waves."),
        ("Thomas Müller waves.".encode().decode("cp1250").encode(), "Thomas Müller waves."),
        ("UMEÅ’S MAYOR".encode(), "UMEÅ’S MAYOR"),
        (
            "José Muñoz, left, waves at Peter Marlow.".encode("mac-roman"),
            "José Muñoz, left, waves at Peter Marlow.",
        ),
        ("Benoît Hamon speaks.".encode("cp1252"), "Benoît Hamon speaks."),
    ],
)
def test_names_survive_the_encodings_of_iptc(written, caption):
    assert read_embedded(with_iptc(photo(), {120: written})).caption == caption


@pytest.mark.parametrize("name", ["Petr Čech", "Bohuslav Němec", "Ernő Rubik", "Luka Modrić"])
def test_a_name_among_english_words_is_right_or_reported(name):
    caption = f"“We won,” said {name} – the party’s leader."
    found = read_embedded(with_iptc(photo(), {120: caption.encode("cp1250")}))
    assert found.caption == caption or "--encoding" in found.doubt


def test_a_text_that_the_given_encoding_cannot_read_is_reported():
    data = with_iptc(photo(), {120: WESTERN.encode("cp1252")})
    assert "--encoding" in read_embedded(data, encoding="utf-8").doubt


def test_an_ambiguous_name_is_reported_until_the_encoding_is_given():
    data = with_iptc(photo(), {120: "Janez Janša, left, speaks as Martin Hale listens.".encode("cp1250")})
    assert "Janša" in read_embedded(data).doubt and "--encoding" in read_embedded(data).doubt
    settled = read_embedded(data, encoding="cp1250")
    assert settled.caption.startswith("Janez Janša") and settled.doubt is None


@pytest.mark.parametrize(
    "label",
    [
        *["KODAK Digital Still Camera", "SAMSUNG CSC", "<Digimax S500 / Kenox S500>", "Exif_JPEG_420", "cof"],
        *["DCIM\\100GOPRO\\GOPR0001.JPG", "ACME DIGITAL CAMERA  ", "IMG_1234", "Processed with VSCO with c1"],
    ],
)
def test_a_label_hides_no_caption(label):
    description = xmp(f"<dc:description>{label.replace('<', '&lt;')}</dc:description>")
    assert read_embedded(photo(xmp=description)).caption is None
    assert read_embedded(photo(xmp=description, exif=exif("in EXIF"))).caption == "in EXIF"


@pytest.mark.parametrize(
    "caption",
    ["Ada holds a digital camera.", "ADA KING AND A SONY DSC", "Camera pictures of Ada", "Ada", "U2", "安倍"],
)
def test_a_caption_about_a_camera_stays(caption):
    for written in (caption, f"OLYMPUS DIGITAL CAMERA         {caption}"):
        assert read_embedded(photo(exif=exif(written.encode()))).caption == caption


@pytest.mark.parametrize("caption", ["Ada looks into the\ncamera.", "Ada holds a  digital camera"])
def test_a_line_of_a_caption_is_no_label(caption):
    assert read_embedded(photo(exif=exif(caption))).caption == caption


@pytest.mark.parametrize("written", ["SONY DSC Ada waves.", "Ada waves. SONY DSC", "SONY DSC\nAda waves."])
def test_a_label_beside_a_caption_is_cut_off(written):
    assert read_embedded(photo(exif=exif(written))).caption == "Ada waves."


@pytest.mark.parametrize("box", ["XPComment", "XPTitle", "XPSubject"])
@pytest.mark.parametrize("description", ["SONY DSC", "Holiday"])
def test_windows_comment_and_title_are_captions(box, description):
    tags = exif(description)
    tags[ExifTags.Base.XPTitle] = f"{description}\0".encode("utf-16-le")
    tags[ExifTags.Base[box]] = f"{CENTRAL}\0".encode("utf-16-le")
    expected = "Holiday" if (box, description) == ("XPTitle", "Holiday") else CENTRAL
    assert read_embedded(photo(exif=tags)).caption == expected


@pytest.mark.parametrize(
    ("comment", "caption"),
    [
        (b"UNICODE\0" + CENTRAL.encode("utf-16-be"), CENTRAL),
        (b"UNICODE\0" + CENTRAL.encode("utf-16-le"), CENTRAL),
        (b"ASCII\0\0\0" + CENTRAL.encode(), CENTRAL),
        (b"ASCII\0\0\0filter: 0; module: photo; hw-remosaic: false", None),
    ],
)
def test_a_user_comment_is_a_caption_if_it_is_a_sentence(comment, caption):
    (tags := Image.Exif())[ExifTags.IFD.Exif] = {ExifTags.Base.UserComment: comment}
    assert read_embedded(photo(exif=tags)).caption == caption


def profile(name, block):
    return f"Raw profile type {name}\0".encode(), f"\n{name}\n{len(block):8}\n{block.hex()}\n".encode()


IN_XMP = xmp(f"<dc:description>{WESTERN}</dc:description>")
IN_IPTC = iim({120: WESTERN.encode()})


@pytest.mark.parametrize("place", [33, -12], ids=["before the pixels", "after them"])
@pytest.mark.parametrize(
    ("kind", "keyword", "text"),
    [
        (b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", IN_XMP),
        (b"zTXt", b"XML:com.adobe.xmp\0", IN_XMP),
        (b"zTXt", *profile("xmp", IN_XMP)),
        (b"tEXt", *profile("iptc", IN_IPTC + b"junk")),
        (b"zTXt", *profile("8bim", b"8BIM\4\4\0\0" + struct.pack(">I", len(IN_IPTC)) + IN_IPTC)),
        (b"tEXt", *profile("APP1", exif(WESTERN.encode()).tobytes())),
        (b"eXIf", b"", exif(WESTERN.encode()).tobytes()[6:]),
        (b"tEXt", b"Description\0", WESTERN.encode("latin-1")),
    ],
    ids=range(8),
)
def test_a_png_may_have_its_caption_anywhere(kind, keyword, text, place):
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "PNG")
    body = keyword + (b"\0" + zlib.compress(text) if kind == b"zTXt" else text)
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    assert read_embedded(file.getvalue()[:place] + chunk + file.getvalue()[place:]).caption == WESTERN


def test_a_heic_has_a_caption():
    assert read_embedded(HEIC).caption == "in HEIC"


def test_a_gif_has_a_caption():
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "GIF")
    block = b"!\xff\x0bXMP DataXMP" + IN_XMP + b"\x01" + bytes(range(255, -1, -1)) + b"\0"
    assert read_embedded(file.getvalue()[:-1] + block + b";").caption == WESTERN
