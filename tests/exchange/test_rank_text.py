"""What `palate rank` says of groups and of a judge."""

from exchange.rank.ranking import run


def write(path, rows):
    path.write_text("\n".join(["voter,group,prompt_id,model_a,model_b,winner", *rows]))
    return path


def votes(voter, group, winner, loser):
    return [
        f"{voter},{group},{n},{winner},{loser},model_a" if n % 2 else f"{voter},{group},{n},{loser},{winner},model_b"
        for n in range(10)
    ]


def test_it_names_each_groups_pick_and_says_that_a_judge_helps(tmp_path):
    rows = []
    for number in range(3):
        rows += votes(f"lawyer-{number}", "Legal", "B", "A")
    for number in range(5):
        rows += votes(f"seller-{number}", "Sales", "A", "B")
    people = write(tmp_path / "votes.csv", rows)
    judge = write(tmp_path / "verdicts.csv", votes("Solomon", "", "A", "B"))

    assert "head start" not in run(people)
    text = " ".join(run(people, verdicts=judge).split())
    assert "The judge Solomon gives the ranking a head start. It sided with people in 50 of 80 votes" in text
    assert "Legal 3 30 B" in text
    assert "Sales 5 50 A" in text
