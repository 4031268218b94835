import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import obstacle, undo_import
from exchange.readers.options import Options, Source
from exchange.readers.problems import ReadError
from exchange.readers.reading import read_files
from judges.editing import remove_judge
from scenes.making import make_study, signed_in
from tests.judges.scenes import run, winners


@pytest.fixture
def empty(db):
    return make_study(prompts=0)


@pytest.fixture
def upload(empty, tmp_path):
    def store(*scores, judge=""):
        path = tmp_path / "answers.csv"
        rows = (f"Why?,{model},Because {model}.,{score}\n" for model, score in zip("wxyz", scores, strict=True))
        path.write_text("prompt,model,answer,score\n" + "".join(rows))
        return store_bundle(empty, read_files([Source(path.name, path)], Options(judge=judge)), name=path.name)

    return store


def test_the_higher_uploaded_score_wins_and_an_answer_without_one_is_left_out(empty, upload, admin):
    assert "4 answers, 4 models, 3 scores" in upload(0, 0, -1.5, "").describe()
    judge = empty.judges.get(voter__name="Uploaded scores")
    run(judge)
    assert winners(judge) == ["tie", "w", "x"]
    assert "3 pairs are left out" in signed_in(admin).get(f"/studies/demo/setup/judges/{judge.pk}/").text
    assert not empty.calls.exists()


def test_scores_can_follow_their_answers_and_are_never_overwritten(empty, upload):
    upload("", "", "", "")
    assert upload(1, 2, 3, 4).describe() == "Added 4 scores."
    again = upload(9, 2, 3, 4)
    assert not again.changes_anything
    assert "other scores for 1 of these" in again.warnings[0].text
    upload(9, 2, 3, 4, judge="Second")
    assert [max(judge.opinions.values_list("value", flat=True)) for judge in empty.judges.all()] == [4, 9]


def test_scores_cannot_join_a_judge_of_another_kind(empty, upload):
    empty.voters.create(kind="judge", name="gpt-4")
    with pytest.raises(ReadError, match="does not go by uploaded scores"):
        upload(1, 2, 3, 4, judge="gpt-4")


def test_an_import_of_scores_can_be_undone_unless_verdicts_rest_on_it(empty, upload):
    upload("", "", "", "")
    upload(1, 2, 3, 4)
    undo_import(empty.batches.first(), by=None)
    assert not empty.voters.exists()
    upload(1, 2, 3, 4)
    judge = empty.judges.get()
    run(judge)
    assert all("Remove the judge “Uploaded scores”" in obstacle(batch) for batch in empty.batches.all())
    remove_judge(judge, by=None)
    undo_import(empty.batches.last(), by=None)
    assert not empty.prompts.exists()
