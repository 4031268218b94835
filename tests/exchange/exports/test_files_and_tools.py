import json

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.utils import timezone

from exchange.editor.erasing import erase_prompts
from exchange.exports.catalogue import Kind, export_own_data
from exchange.importing.storing.bundles import store_bundle
from exchange.rank import tables
from exchange.readers import FileRow, read_vote_log
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from providers.tools import ToolCall
from scenes.files.traces import OPENAI_TOOLS, STEPS
from scenes.making import make_study, vote_for
from studies.files.staging import stage_file
from studies.models import Attachment, Prompt, Reply, Study
from studies.revisions import update_dealable_prompts
from tests.exchange.files import complaints, exported, import_files, records

CONTRACT = FileRow("=contract.md", 1, "Clause 1\n```\nPay up.", "2 pages")
TASK = PromptRow(
    turns=("Read this.", ""),
    context=(("user", "Hi"), ("assistant", "Hello")),
    context_calls=((), STEPS),
    reference="=42",
    tools=json.dumps(OPENAI_TOOLS),
    files=(CONTRACT, FileRow("annex.txt", 2, "More.")),
)
OPEN_CALL = (ToolCall("weather", '{"city": "Oslo"}'),)
ANSWERS = {
    "answer_a": ("Done.", ""),
    "tool_calls_a": (STEPS, OPEN_CALL),
    "answer_b": ("One moment.", "No."),
    "tool_calls_b": (OPEN_CALL, ()),
}


@pytest.fixture
def first(db):
    study = make_study("first", prompts=0)
    votes = [VoteRow("x", "y", Winner.MODEL_A, f"v{turn}", "", prompt=TASK, turn=turn, **ANSWERS) for turn in (1, 2)]
    store_bundle(study, Bundle(votes=votes), name="votes")
    return study


@pytest.fixture
def save(tmp_path):
    def save(study, kind, format="jsonl"):
        path = tmp_path / f"{kind}.{format}"
        path.write_bytes(exported(study, kind, format))
        return path

    return save


def second():
    return Study.objects.get(slug="second")


def add_picture(prompt):
    Attachment.objects.create(
        study=prompt.study, prompt=prompt, name="scan.png", state="ready", media_type="image/png", content=b"PNG"
    )
    Prompt.objects.filter(pk=prompt.pk).update(has_files=True, has_pictures=True)


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("kind", ["prompts", "answers", "votes", "battles", "pairs"])
def test_everything_travels_and_adds_nothing_at_home(first, save, kind, format):
    path = save(first, kind, format)
    assert complaints(import_files("second", path)) == []
    compared = "prompts" if kind == "prompts" else "answers"
    assert records(exported(second(), compared)) == records(exported(first, compared))
    copy = second().prompts.get()
    assert copy.digest == copy.current_digest() == first.prompts.get().digest
    again = import_files("first", path)
    assert (first.batches.count(), again["warnings"]) == (1, [])


def test_pairs_hold_the_documents_and_proper_tool_messages(first):
    early, pair = records(exported(first, "pairs"))
    assert CONTRACT.text in pair["prompt"][-1]["content"]
    assert [message["role"] for message in pair["chosen"]] == [
        *["assistant", "tool"] * 2,
        "assistant",
        "user",
        "assistant",
    ]
    assert pair["chosen"][1]["tool_call_id"] == pair["chosen"][0]["tool_calls"][0]["id"]
    assert pair["tools"] == OPENAI_TOOLS
    assert "annex" not in json.dumps(early)


def test_ranking_an_export_measures_calls_as_the_study_does(first, save):
    left, _ = tables._styles(read_vote_log(save(first, "votes")))
    replies = Reply.objects.filter(answer__contestant__name="x")
    assert list(left[:, 0]) == [reply.length for reply in replies]


def test_a_prompt_that_lacks_its_picture_arrives_out_of_play(first, save):
    add_picture(first.prompts.get())
    path = save(first, "answers")
    assert "with a picture" in import_files("second", path)["warnings"][0]
    assert not second().prompts.in_play().exists()
    assert not any(import_files("first", path)["added"].values())
    assert first.prompts.in_play().count() == 1


@pytest.mark.parametrize("kind", ["prompts", "answers", "votes", "battles", "pairs"])
def test_a_retired_prompt_stays_retired(first, save, kind):
    path = save(first, kind)
    earlier = path.rename(path.with_name("earlier"))
    first.prompts.update(retired_at=timezone.now())
    update_dealable_prompts(first.pk)
    import_files("second", save(first, kind))
    assert "stay out of play" in import_files("first", earlier)["warnings"][0]
    assert (Prompt.objects.count(), Prompt.objects.in_play().count()) == (2, 0)


def test_a_file_of_before_a_correction_finds_the_earlier_version(db, tmp_path):
    (tmp_path / "in.csv").write_text("prompt_id,prompt,model,answer\n7,Helo?,x,Hi\n")
    (tmp_path / "ids.csv").write_text("prompt_id,model,answer\n7,x,Hi\n")
    import_files("first", tmp_path / "in.csv")
    old = Prompt.objects.get()
    Prompt.objects.update(retired_at=timezone.now(), external_id="")
    old.study.prompts.create(external_id="7", turns=["Hello?"], digest="new", previous_version=old)
    for name in ("in.csv", "ids.csv"):
        assert not any(import_files("first", tmp_path / name)["added"].values())


def test_an_erased_prompt_keeps_its_votes_and_is_not_brought_back(first, save):
    first.prompts.update(external_id="7")
    earlier = [save(first, "answers"), save(first, "votes")]
    first.prompts.update(erased_at=timezone.now(), turns=[], digest="", is_dealable=False)
    first.votes.filter(key="v1").delete()
    result = import_files("first", *earlier)
    assert "stay erased" in complaints(result)[-1]
    assert result["added"] == {"prompts": 0, "answers": 0, "models": 0, "votes": 1}
    assert first.prompts.get().turns == []
    assert [row["prompt_id"] for row in records(exported(first, "votes"))] == ["7", "7"]
    everything = b"".join(exported(first, kind) for kind in Kind)
    assert not [word for word in (b"contract", b"weather", b"=42", b"Hello") if word in everything]


def test_an_erased_prompt_without_an_id_is_known_by_its_votes(admin, tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("prompt,model_a,model_b,answer_a,answer_b,winner,voter\nSecret,x,y,A,B,tie,ann\n")
    import_files("first", path)
    prompt = Prompt.objects.get()
    erase_prompts(prompt.study, [prompt.pk], by=admin)
    assert "stay erased" in import_files("first", path)["warnings"][0]
    assert Prompt.objects.get().turns == []


def test_votes_on_an_erased_prompt_travel_without_a_complaint(first, admin, save):
    store_bundle(make_study("second", prompts=0), Bundle(prompts=[PromptRow(turns=("Other",))]), name="prompts")
    erase_prompts(first, [first.prompts.get().pk], by=admin)
    assert complaints(import_files("second", save(first, "votes"))) == []


def test_what_is_retired_on_only_one_side_is_pointed_out(first, save, tmp_path):
    import_files("second", save(first, "prompts"))
    first.prompts.update(retired_at=timezone.now(), is_dealable=False)
    assert "stay in use here" in import_files("second", save(first, "prompts"))["warnings"][0]
    (tmp_path / "ids.csv").write_text(f"prompt_id,model,answer\n{second().prompts.get().external_id},z,Hi\n")
    assert "stay out of play" in import_files("first", tmp_path / "ids.csv")["warnings"][0]


def test_a_picture_without_an_id_arrives_once(db, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text(json.dumps({"prompt": "What?", "files": [{"name": "a.png", "media_type": "image/png"}]}))
    assert [import_files("first", path)["added"]["prompts"] for _ in range(2)] == [1, 0]


def test_battles_with_long_traces_travel_as_csv(db, save):
    study = make_study("first", prompts=0)
    steps = (ToolCall("read", "{}", "x" * 700_000),) * 3
    texts = {"answer_a": ("A",), "tool_calls_a": (steps,), "answer_b": ("B",)}
    vote = VoteRow("x", "y", Winner.TIE, "v", "", prompt=PromptRow(turns=("Hi",)), **texts)
    store_bundle(study, Bundle(votes=[vote]), name="votes")
    assert import_files("second", save(study, "battles", "csv"))["answers"] == 2


def test_a_private_tasks_files_and_calls_are_only_in_its_authors_data(first, member, colleague):
    vote_for(member, first, ["x", "y"], times=1)
    add_picture(first.prompts.get())
    first.prompts.update(is_private=True, is_dealable=False, author=member)
    stage_file(ContentFile(b"Not sent yet", name="draft.txt"), study=first, by=member)
    others = b"".join([*(exported(first, kind) for kind in Kind), *export_own_data(colleague)])
    assert not [word for word in (b"contract", b"weather", b"=42", b"scan.png", b"draft.txt") if word in others]
    own = {row["type"]: row for row in records(b"".join(export_own_data(member)))}
    files = {file["name"]: file for file in own["task"]["files"]}
    assert files["scan.png"]["data_url"] == "data:image/png;base64,UE5H"
    assert (files[CONTRACT.name]["text"], own["file"]["text"]) == (CONTRACT.text, "Not sent yet")


def test_a_members_unrevealed_vote_has_no_calls(first, member):
    Study.objects.update(reveal="at_close")
    vote_for(member, first, ["x", "y"], times=1)
    (row,) = records(exported(first, "votes", reader=member))
    assert (row["answer_a"], row["tool_calls_a"], row["tool_calls_b"]) == (None, None, None)


def test_too_many_documents_are_refused(db, tmp_path):
    files = [{"name": "a.txt", "text": "A"}] * 11
    (tmp_path / "in.jsonl").write_text(json.dumps({"prompt": "Read", "files": files}))
    with pytest.raises(CommandError, match="can have 10 files"):
        import_files("first", tmp_path / "in.jsonl")
