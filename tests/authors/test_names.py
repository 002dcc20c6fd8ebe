import pytest

from grouplink.authors.names import normalise_name

SPELLINGS = {
    "jiri novak": [
        "JIŘÍ NOVÁK",
        "Jiri Nov&aacute;k",
        "Novák, Jiří",
        "prof. RNDr. Jiří Novák, CSc.",
        "Novák, Jiří, Ph.D.",
        "Dr.-Ing. Jiri Novak",
    ],
    "ingrid drake": [
        "Ingrid Drake",
        "Ing. Ingrid Drake",
        "Dr Ingrid Drake",
        "DR. INGRID DRAKE",
        "Ingrid Drake, MD",
        "Ingrid Drake MD",
    ],
    "todd ing": ["Todd Ing", "Ing, Todd"],
    "m d smith": ["Smith, M.D.", "M. D. Smith", "M.D. Smith"],
    "m d van dyke": ["M. D. van Dyke", "van Dyke, M. D."],
    "d r smith": ["Smith, D.R.", "Smith, DR", "Smith DR", "DR Smith", "SMITH DR", "Smith D. R."],
    "j r smith": ["Smith JR", "Smith, JR", "SMITH, JR"],
    "j smith jr": ["Smith J., Jr.", "Smith Jr. J.", "Smith J Jr", "Smith, J., Jr."],
    "y j wang": ["Wang Y.-J.", "Wang, YJ", "Y.-J. Wang"],
    "y a ivanov": ["Ivanov Yu.A.", "Ivanov, Yu. A."],
    "а б иванов": ["Иванов А.Б.", "А. Б. Иванов"],
    "ana paz": ["Ana PAZ", "PAZ, ANA"],
    "wei ma": ["Ma, Wei", "WEI MA", "Wei MA", "MA, Wei"],
    "martin l king jr": ["Martin L. King, Jr.", "King, Jr., Martin L.", "Martin L. King Jr"],
    "shijun cheng": ["Shi-Jun Cheng", "Shi Jun Cheng", "Cheng, Shijun"],
    "paul a smith": ["Paul A. Smith"],
    "lukasz odegard": ["Łukasz Ødegård", "Lukasz Odegard"],
    "андрей иванов": ["Иванов, Андрей", "АНДРЕЙ ИВАНОВ"],
    "王 伟": ["王伟", "王 伟", "王，伟"],
    "김 민수": ["김민수"],
    "राम शर्मा": ["राम शर्मा"],
    "محمد علي": ["محمد علي"],
    "prof": ["Prof."],
    "": ["", " , "],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_one_name_agree_and_lose_no_letter(name):
    assert {normalise_name(text) for text in SPELLINGS[name]} == {name}
