"""How well are people ranked before they vote? Run: python -m benchmarks.stats_newcomers"""

from scenes.simulations.newcomers import VOTERS, errors

TEAMS = 40


def main() -> None:
    print(f"Mean absolute error in points: {TEAMS} teams of {VOTERS} voters, 8 models, 4 topics, personal spread 0.3")
    print(f"{'':26}{'team':>8}{'predicted':>11}{'true effects':>14}")
    for name, topic, style in (("topic spread 0.6", 0.6, 0), ("writing style spread 0.4", 0, 0.4), ("neither", 0, 0)):
        team, predicted, ideal = errors(TEAMS, topic=topic, style=style)
        gained = f"{(team - predicted) / (team - ideal):.0%} of the possible gain"
        verdict = gained if topic or style else f"{predicted / team - 1:+.1%} against the team's ranking"
        print(f"{name:26}{team:8.1f}{predicted:11.1f}{ideal:14.1f}   {verdict}")


if __name__ == "__main__":
    main()
