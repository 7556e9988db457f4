"""A mark reaches its own student's row, or none."""

import random
from zipfile import ZipFile

import pytest
from exporting import listed, marks, row, row_of
from lms_files import DOWNLOADS, GRADEBOOKS, JOSE, MARY, SAM, WEI_1, WEI_2, ZOE, Person
from notebooks import zipped

from kgrade.intake.downloads import find_students
from kgrade.intake.uploads import read_upload
from kgrade.results.names import names_agree
from kgrade.results.roster import Student


def on_gradescope(person, total=50, **typed):
    person = person._replace(**typed)
    return row_of(Student(person.number, person.name, (person.email,), "gradescope"), total)


def on_brightspace(user, name, *aliases):
    return row_of(Student(user, name, aliases, "brightspace"), 50)


@pytest.mark.parametrize("book", GRADEBOOKS)
@pytest.mark.parametrize("has_a_row", [True, False])
def test_a_number_mistyped_as_an_absent_classmates(export, book, has_a_row):
    people = [JOSE, SAM, ZOE] if has_a_row else [JOSE, SAM]
    rows = [on_gradescope(JOSE), on_gradescope(ZOE, number=SAM.number)]
    output = export(rows, GRADEBOOKS[book](people=people))
    # Moodle's worksheet has addresses and no numbers, so there the slip leads nowhere.
    assert set(marks()) == ({JOSE, ZOE} if has_a_row and book == "moodle" else {JOSE})
    assert book == "moodle" or "Zoë Adler" in listed(output, "unclear")[0]


def test_a_slip_onto_a_namesake_shows_in_the_address(export):
    rows = [on_gradescope(WEI_2, number=WEI_1.number)]
    export(rows, GRADEBOOKS["canvas"]())
    assert marks() == {}
    rows += map(on_gradescope, [JOSE, MARY, ZOE])
    output = export(rows, GRADEBOOKS["canvas"](people=[JOSE, MARY, ZOE, WEI_1]))
    assert set(marks()) == {JOSE, MARY, ZOE} and "username" in listed(output, "unclear")[0]


def test_a_slip_does_not_cost_the_numbers_owner_their_mark(export):
    owner = Student(f"{SAM.number}~2", SAM.name, (SAM.email,), "gradescope")
    export([on_gradescope(ZOE, 100, number=SAM.number), row_of(owner, 50)], GRADEBOOKS["canvas"]())
    assert marks() == {SAM: "10"}


def test_a_near_name_does_not_stand_while_another_row_has_the_very_one(export):
    dan, dana = JOSE._replace(first="Dan", last="Lee"), MARY._replace(first="Dana", last="Lee")
    student = Student(dana.number, dan.name, lms="gradescope")
    export([row_of(student, 50)], GRADEBOOKS["canvas"](people=[dan, dana]))
    assert marks() == {}


@pytest.mark.parametrize(
    ("typed", "own", "other"),
    [
        ("Daniel Park", ("Daniel James", "Park"), ("Danielle", "Park")),
        ("Maria Garcia", ("Maria", "Garcia Lopez"), ("Mario", "Garcia")),
        ("Sam Kim", ("Samuel", "Kim"), ("Samantha", "Kim")),
        ("王芳", ("Ann", "Lee"), ("方", "汪")),
        ("Lee", ("Ann", "Ray"), ("Zed", "Lee")),
    ],
)
def test_a_typed_number_does_not_carry_a_name_that_could_be_anothers(export, typed, own, other):
    people = [Person(*own, *JOSE[2:]), Person(*other, *MARY[2:])]
    student = Student(MARY.number, typed, ("private@example.org",), "gradescope")
    output = export([row_of(student, 50)], GRADEBOOKS["canvas"](people=people))
    assert marks(people) == {} and listed(output, "unclear")


def test_an_address_finds_its_username_where_no_number_was_given(export):
    export([row_of(Student(ZOE.email, ZOE.name, lms="gradescope"), 50)], GRADEBOOKS["canvas"]())
    assert marks() == {ZOE: "10"}


def test_a_match_that_the_ta_gave_is_remembered_until_it_is_overruled(export):
    rows, book = (
        [on_brightspace("11", "Wei Li"), on_brightspace("12", "X")],
        GRADEBOOKS["brightspace"],
    )
    export(rows, book(), "--match", f"11={WEI_1.number}")
    export(rows, book())
    assert set(marks()) == {WEI_1}
    export(rows, book(), "--match", f"12={WEI_1.number}")
    output = export(rows, book())
    assert set(marks()) == {WEI_1} and listed(output, "unclear")[0].startswith("11 ")


def test_brightspace_finds_a_name_whose_letters_have_strokes(export):
    person = JOSE._replace(first="Łukasz", last="Sørensen")
    export([on_brightspace("11", "Lukasz Sorensen")], GRADEBOOKS["brightspace"](people=[person]))
    assert marks([person]) == {person: "10"}


def test_no_near_name_stands_among_moodle_groups(export):
    groups = {"1001": "Team Blue", "1002": "Team Red", "1005": "Adler and Zoë"}
    rows = [row_of(Student(key, name, lms="moodle"), 50) for key, name in groups.items()]
    export(rows, GRADEBOOKS["moodle"]())
    assert marks() == {}


def test_a_typed_number_alone_does_not_carry_a_swapped_name(export):
    student = Student(ZOE.number, "Adler Zoë", lms="gradescope")
    export([row_of(student, 50)], GRADEBOOKS["canvas"]())
    assert marks() == {} and not ZipFile("up-feedback.zip").namelist()
    export([on_gradescope(ZOE, first="Adler", last="Zoë")], GRADEBOOKS["canvas"]())
    assert marks() == {ZOE: "10"}


def test_ids_of_another_system_and_private_addresses_contradict_nothing(export):
    rows = [on_gradescope(person, number=f"9{person.number}") for person in (JOSE, MARY, ZOE)]
    export(rows, GRADEBOOKS["moodle"]())
    assert set(marks()) == {JOSE, MARY, ZOE}
    private = Student(SAM.number, SAM.name, ("sam99@example.org",), "gradescope")
    export([*map(on_gradescope, [JOSE, MARY, ZOE]), row_of(private, 50)], GRADEBOOKS["canvas"]())
    assert set(marks()) == {JOSE, MARY, ZOE, SAM}


def test_a_nickname_stands_where_two_ids_agree(export):
    export([on_gradescope(JOSE, first="Pepe")], GRADEBOOKS["canvas"]())
    assert marks() == {JOSE: "10"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Jose Nunez", "Núñez, José"),
        ("Jörg Müller", "MUELLER, Joerg"),
        ("Łukasz Søren", "Lukasz Soren"),
        ("Ann Lee", "Lee, Ann Marie"),
        ("Ann M. Lee", "Ann Marie Lee"),
        ("Ann Lee-Ray", "Ann Lee Ray"),
        ("María García", "Maria Garcia Lopez"),
        ("Mary ONeil", "O’Neil, Jr., Mary"),
        ("Jon Smith", "John Smith"),
        ("Alex Katherine Ng", "Alexander Catherine Ng"),
        ("Muhammad Ali", "Mohammed Ali"),
        ("Xiaoming Li", "Li Xiao Ming"),
        ("王伟", "Wei Wang"),
        ("nezjos", "Núñez, José"),
        ("leeannmarie", "Lee, Ann"),
        ("", "Ann Lee"),
    ],
)
def test_spellings_of_one_name(one, other):
    assert names_agree(one, other) and names_agree(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ann Lee", "Bob Lee"),
        ("Ann Lee", "Ann Ray"),
        ("Ann Lee", "Bob A. Lee"),
        ("Ann B. Lee", "Ann C. Lee"),
        ("Wei Li", "Wei Lu"),
        ("Wei Wang", "Wei Yang"),
        ("Иван Петров", "Олег Петров"),
        ("leeann", "Lee, Bob"),
        ("Student 1", "Student 12"),
    ],
)
def test_names_of_two_people(one, other):
    assert not names_agree(one, other) and not names_agree(other, one)


def test_brightspace_gives_nothing_to_a_namesake_with_another_number(export):
    output = export(
        [on_brightspace("11", "Wei Li", "501")], GRADEBOOKS["brightspace"](people=[WEI_1])
    )
    assert marks() == {} and "the student number differs" in listed(output, "unclear")[0]


def test_brightspace_keeps_the_order_of_a_name(export):
    swapped = WEI_2._replace(first="Li", last="Wei")
    book = GRADEBOOKS["brightspace"]
    assert listed(export([on_brightspace("11", "Li Wei")], book(people=[WEI_1])), "unclear")
    assert marks() == {}
    export([on_brightspace("11", "Li Wei")], book(people=[WEI_1, swapped]))
    assert marks([WEI_1, swapped]) == {swapped: "10"}
    export([on_brightspace("11", "Nunez, Jose", "Section 2")], book())
    assert marks() == {JOSE: "10"}


def test_a_name_alone_must_be_the_same_but_a_near_one_is_suggested(export):
    output = export([on_brightspace("11", "Zoë Maria Adler")], GRADEBOOKS["brightspace"]())
    assert listed(output, "unclear") == ["11 (Zoë Maria Adler) could be 00127 (Zoë Adler)"]
    export([on_brightspace("11", "Zoë Maria Adler", ZOE.number)], GRADEBOOKS["brightspace"]())
    assert marks() == {ZOE: "10"}


def test_on_brightspace_a_number_takes_the_row_from_a_namesake_without_one(export):
    rows = [on_brightspace("11", "Wei Li"), on_brightspace("12", "Wei Li", WEI_1.number)]
    output = export(rows, GRADEBOOKS["brightspace"](people=[WEI_1]))
    assert listed(output, "not in the gradebook") == ["11 (Wei Li): 50 of 100."]


def test_a_brightspace_site_that_puts_surnames_first(export):
    rows = [on_brightspace(str(p.lms_id), f"{p.last} {p.first}") for p in (JOSE, ZOE, SAM)]
    export(rows, GRADEBOOKS["brightspace"]())
    assert set(marks()) == {JOSE, ZOE, SAM}


@pytest.mark.parametrize("group", ["Team Blue", "Adler", "Team Adler", "Group 1005"])
def test_a_moodle_group_is_no_participant_though_the_worksheet_has_no_groups(export, group):
    output = export([row_of(Student("1005", group, lms="moodle"), 50)], GRADEBOOKS["moodle"]())
    assert marks() == {} and "the name differs" in listed(output, "unclear")[0]


@pytest.mark.parametrize("name", ["Participant", "Participant 1005", "Team Blue-Zoë Adler"])
def test_moodles_other_names_for_a_participant(export, name):
    export([row_of(Student("1005", name, lms="moodle"), 50)], GRADEBOOKS["moodle"]())
    assert marks() == {ZOE: "10"}


@pytest.mark.parametrize("lms", ["canvas", "folder"])
def test_a_file_that_may_be_a_students_later_work_holds_back_their_old_mark(export, lms):
    rows = [row(ZOE, lms, 50), row_of(Student("zoe_adler"), 100)]
    assert len(listed(export(rows, GRADEBOOKS["canvas"]()), "unclear")) == 2
    assert marks() == {}
    export(rows, GRADEBOOKS["canvas"](), "--match", "zoe_adler=1005")
    assert marks() == {ZOE: "20"}


FIRST = ["Wei", "Li", "José", "Ann", "Zoë", "Omar", "Lee"]
LAST = ["Wei", "Li", "Núñez", "Lee", "O'Neil", "Ann"]


def made_up_class(rng):
    """Few names and close ids, so that namesakes, swapped names and harmful slips are common."""
    ids = rng.sample(range(500, 540), 40)
    return [
        Person(rng.choice(FIRST), rng.choice(LAST), str(500 + n), f"u{n}", ids[n])
        for n in range(rng.randint(15, 40))
    ]


def as_typed(person, people, rng):
    """On Gradescope: a slip in the number, or the name spelt in another way."""
    if rng.random() < 0.15:
        return person._replace(number=rng.choice([*(p.number for p in people), "599"]))
    first = rng.choice([person.first, person.first.upper(), f"{person.first} Maria"])
    return person._replace(first=first.replace("é", "e").replace("ë", "e"))


def download_of(lms, work, numbered):
    files = DOWNLOADS[lms](work)
    if lms == "brightspace" and numbered:
        numbers = {f"{person.lms_id}-77": person.number for person in work}
        parts = {name: name.partition(" - ") for name in files if " - " in name}
        files = {
            f"{user} - {numbers[user]} - {rest.replace(' - Oct', '- Oct')}": files[name]
            for name, (user, _, rest) in parts.items()
        }
    return zipped(files)


@pytest.mark.parametrize("seed", [*range(12), 211])  # the last has unusually many slips
@pytest.mark.parametrize(
    ("lms", "book"), [*((lms, lms) for lms in GRADEBOOKS), *(("gradescope", b) for b in GRADEBOOKS)]
)
def test_no_mark_ever_lands_in_anothers_row(export, tmp_path, lms, book, seed):
    rng = random.Random(f"{lms} {book} {seed}")
    people = made_up_class(rng)
    handed_in = [person for person in people if rng.random() < 0.8]
    listed_people = [person for person in people if rng.random() < 0.8]
    numbered = seed % 2
    if lms == "brightspace" and not numbered:
        # With a name alone to go on, nothing could tell an unlisted student from a namesake.
        names = {person.name for person in listed_people}
        listed_people = [person for person in people if person.name in names]
    typed = {p: as_typed(p, people, rng) if lms == "gradescope" else p for p in handed_in}
    # Each upload holds its author's place in the class, which is also their mark out of 100.
    work = {typed[person]: str(people.index(person)).encode() for person in handed_in}
    (tmp_path / "x.zip").write_bytes(download_of(lms, work, numbered))
    rows = [
        row_of(entry.student, int(read_upload(entry.sources).files["kmeans.ipynb"]))
        for entry in find_students([tmp_path / "x.zip"]).entries
    ]
    assert len(rows) == len(handed_in)

    output = export(rows, GRADEBOOKS[book](people=listed_people), "--out-of", "100")
    filled = marks(people)
    assert filled == {person: str(people.index(person)) for person in filled}
    for person in set(handed_in) & set(listed_people):
        has_a_namesake = sum(other.name == person.name for other in people) > 1
        in_doubt = typed[person].number != person.number
        in_doubt |= lms == "brightspace" and not numbered and has_a_namesake
        assert person in filled or (in_doubt and typed[person].name in output)
