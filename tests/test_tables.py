import pytest

from spoken2sign.errors import InputError
from spoken2sign.tables import read_table


def read(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        (row["file"], row["gloss"], row.number("start"))
        for row in read_table(tmp_path / "t.csv", ["file", "gloss"], ["start"])
    ]


@pytest.mark.parametrize(
    "content",
    [
        "file,gloss,start\na.mp4,SCHÖN,1.5\n",
        "\ufefffile;gloss;start\r\na.mp4;SCHÖN;1,5\r\n;;\r\n",
        'My signs\n\nStart\t Gloss \tFILE\tnotes\n1.5\t"SCHO\u0308N"\ta.mp4\n',
        "```csv\nfile,gloss,start\na.mp4,SCHÖN,1.5\n```\n",
        "sep=,\nfile, gloss, start,\n# first day\na.mp4, SCHÖN , 1.5,",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == [("a.mp4", "SCHÖN", 1.5)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.mp4,A\n", "no header"),
        ("file,gloss,strat\na,A,1\n", "Name it start"),
        ("file,gloss\na,yes, please\n", "line 2: the row has 3 cells"),
        ('file,gloss\na,"A\nb,B\n', "line 2: a quotation mark"),
        ('file,gloss,start\na,A,"1,500"\n', "may mean 1.500 or 1500"),
        ("file,gloss\na,SCHÖN\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)
