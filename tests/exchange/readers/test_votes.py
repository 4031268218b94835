from datetime import UTC, datetime

import pytest

from exchange.readers import ReadError
from scenes.files.building import answers, read, votes, warned, xlsx


def outcome(text):
    return read(f'worker,left,right,preference\nu,gpt-4,gpt-4 mini,"{text}"\n').votes[0].winner


@pytest.mark.parametrize(
    ("winner", "texts"),
    [
        ("model_a", ["A is slightly better", "1 - A much better", "Left", "GPT-4", "B is worse", "A>>B", "1"]),
        ("model_b", ["Strongly prefer B", "Response 2", "gpt-4 mini is better than gpt-4", "I prefer gpt-4 mini"]),
        ("tie", ["They're about the same", "Equally good", "tie (inconsistent)", "No preference"]),
        ("both_bad", ["tie (bothbad)", "Both are bad", "👎 Both are bad", "Neither"]),
    ],
)
def test_outcomes_are_read_in_peoples_words(winner, texts):
    assert [outcome(text) for text in texts] == [winner] * len(texts)


@pytest.mark.parametrize("text", ["maybe", "0", "-1", "3", "X", "yes", "A?", "A-", "A 👎", "not A", "claude", "-"])
def test_an_outcome_that_could_mean_two_things_is_refused_by_row(text):
    with pytest.raises(ReadError, match=r"row 2: .* is not an outcome"):
        outcome(text)


@pytest.mark.parametrize(
    "text",
    [
        "Timestamp,Email Address,Model A,Model B,Which response is better?\n1/15/2025 10:00:00,u,p,q,B",
        "Name,Model 1,Model 2,Winner\nu,p,q,Q",
        "WorkerId,Input.model_a,Input.model_b,Answer.preference\nu,p,q,right",
        "voter,model_a,model_b,a_wins,b_wins\nu,p,q,FALSE,TRUE",
        "voter,winner,loser,tie\nu,q,p,no",
        "Evaluator,Prompt,p,q,Best answer\nu,Hi,Hello,Hey,q",
    ],
)
def test_each_layout_of_a_survey_gives_the_same_vote(text):
    assert votes(read(text)) == [("u", "p", "q", "model_b")]


def test_a_tie_column_overrules_winner_and_loser():
    assert votes(read("winner,loser,tie\np,q,TRUE")) == [("", "p", "q", "tie")]


def test_rows_that_nobody_has_voted_on_keep_their_answers():
    bundle = read("prompt,gpt-4o,claude,winner\nHi,Hello,Hey,claude\nBye,Farewell,See you,")
    assert votes(bundle) == [("", "gpt-4o", "claude", "model_b")]
    assert answers(bundle) == [("Bye", "gpt-4o", "Farewell"), ("Bye", "claude", "See you")]


def test_answers_are_not_taken_for_the_names_of_models():
    with pytest.raises(ReadError, match="names of both models"):
        read("left,right,winner\nHere is what I would say to that,And this is what I would say,left")


def test_a_date_with_no_telling_day_from_month_is_left_out():
    text = "model_a,model_b,winner,date\np,q,a,01/02/2025\n"
    assert read(text).votes[0].time is None
    assert warned(read(text), "day or its month")
    assert read(text + "p,q,a,13/02/2025\n").votes[0].time == datetime(2025, 2, 1, tzinfo=UTC)


def test_a_voter_named_like_a_model_is_a_judge_but_claude_is_a_person():
    text = "judge,model_a,model_b,winner\n" + "".join(f"{n},p,q,a\n" for n in ("gpt-4o", "mistral-large", "Claude"))
    assert [vote.by_judge for vote in read(text).votes] == [True, True, False]


def test_a_vote_keeps_its_key_when_the_file_is_saved_as_a_workbook():
    saved = xlsx(Votes=[["Winner", "model_a", "model_b"], [1, "p", "q"], [1, "p", "q"]])
    keys = [vote.key for vote in read("model_a,model_b,winner\np,q,1\np,q,1\n").votes]
    assert [vote.key for vote in read(saved).votes] == keys
    assert len(set(keys)) == 2


def test_scores_beside_a_vote_are_kept():
    bundle = read("prompt,gpt-4o,claude,gpt-4o rating,claude rating,winner\nHi,Hello,Hey,3,4,claude")
    assert ([answer.score for answer in bundle.answers], len(bundle.votes)) == ([3, 4], 1)


@pytest.mark.parametrize(("column", "cell"), [("left_model", "y"), ("swapped", "TRUE")])
def test_left_is_not_taken_for_model_a_in_a_log_that_shuffles_the_sides(column, cell):
    log = f"model_a,model_b,{column},choice\nx,y,{cell},"
    assert votes(read(log + "left")) == [("", "y", "x", "model_a")]
    assert warned(read(log + "left"), f'"{column}" decides which model that was')
    assert votes(read(log + "left", columns={column: "ignore"})) == [("", "x", "y", "model_a")]
    assert warned(read(log + "A"), "order shown")
    assert not warned(read(log + "model_a"), "order shown")


@pytest.mark.parametrize(
    "log",
    [
        "model_a,model_b,winner,is_tie\nx,y,x,0.00\nx,y,x,1.00\n",
        "model_a_name,model_b_name,chosen_model_name,both_equal\nx,y,x,False\nx,y,,True\n",
        "winner,loser,draw\nx,y,false\nx,y,true\n",
        "winner,loser,result\nx,y,win\nx,y,Tie\n",
    ],
    ids=["is_tie", "both_equal", "draw", "result"],
)
def test_a_tie_may_stand_in_a_column_of_its_own(log):
    assert [vote.winner for vote in read(log).votes] == ["model_a", "tie"]


@pytest.mark.parametrize("columns", ["model_a,model_b,chosen,rejected,winner", "loser,winner,answer_a,answer_b,note"])
def test_answers_that_could_be_either_models_are_left_out(columns):
    bundle = read(f"prompt,{columns}\nHi?,x,y,Hello.,Hey.,y\n")
    assert [(vote.winner, vote.answer_a, vote.answer_b) for vote in bundle.votes] == [("model_b", None, None)]
    assert warned(bundle, "which model wrote each")


def test_a_second_column_of_winners_is_mentioned():
    assert warned(read("model_a,model_b,winner,human_preference\nx,y,a,b\n"), 'it may be in "human_preference"')


def test_a_vote_keeps_its_key_however_its_time_is_written():
    times = ["2025-03-14T14:30:05Z", "3/14/25 2:30 PM", "2025/03/14 3:30:05 PM GMT+1", "Fri, 14 Mar 2025 14:30:05 GMT"]
    found = [read(f'time,model_a,model_b,winner\n"{time}",x,y,tie\n').votes[0] for time in times]
    assert len({vote.key for vote in found}) == 1
    assert {vote.time.replace(second=0) for vote in found} == {datetime(2025, 3, 14, 14, 30, tzinfo=UTC)}


def test_judges_are_known_by_their_providers_ids_and_people_are_not_taken_for_them():
    judges = ["command-r-plus", "gemma2:9b", "meta-llama/Meta-Llama-3.1-8B", "us.anthropic.claude-3-haiku-v1:0"]
    people = ["Gemma", "gemma2", "phil", "claude.martin"]
    bundle = read("judge,model_a,model_b,winner\n" + "".join(f"{name},x,y,A\n" for name in judges + people))
    assert [vote.voter for vote in bundle.votes if vote.by_judge] == judges


def test_beside_two_models_chosen_names_the_winner():
    assert votes(read("prompt,model_a,model_b,chosen,rejected\nHi?,x,y,y,x\n")) == [("", "x", "y", "model_b")]
