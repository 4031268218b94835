from exchange.rank import rank_file
from scenes.making import MODELS, Api, run_jobs
from tests.exchange.exports.test_round_trip import save
from tests.exchange.files import exported, records
from tests.rankings.scenes import add_group, add_votes


def test_the_api_the_export_and_rank_name_the_same_models(study, admin, member, tmp_path):
    _, (settled, *_) = add_group(study, "Sales", 3, MODELS, count=24)
    add_votes(study, member, MODELS, count=2)
    run_jobs()
    rows = records(exported(study, "rankings"))
    ranked = rank_file(save(study, "votes", "csv", tmp_path))
    for email, expected in {None: [MODELS[0]], settled.email: [MODELS[0]], member.email: []}.items():
        path = f"reports/{email}" if email else "rankings/team"
        assert Api(admin).get(f"/studies/demo/{path}").json()["good_enough"] == expected
        assert [row["model"] for row in rows if row["voter"] == email and row["good_enough"]] == expected
        assert (ranked["people"][email] if email else ranked["team"])["good_enough"] == expected
