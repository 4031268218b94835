from exchange.rank.ranking import rank_file, run


def test_a_topic_needs_five_votes_to_be_printed_and_a_files_own_label_is_always_a_name(tmp_path):
    path = tmp_path / "votes.csv"
    rows = ["x,y,model_a,Topic 1"] * 6 + ["x,y,model_b,Contracts"] * 5 + ["x,y,model_a,Recipes"] * 4
    path.write_text("\n".join(["model_a,model_b,winner,topic", *rows]))
    text = run(path)
    assert ["Topic 1" in text, "Contracts" in text, "Recipes" in text] == [True, True, False]
    assert set(rank_file(path)["team"]["topics"]) == {"Topic 1", "Contracts", "Recipes"}
