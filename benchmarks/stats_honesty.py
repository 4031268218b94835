"""Do intervals cover the truth, and is `differs` right? Run: python -m benchmarks.stats_honesty"""

from scenes.simulations.honesty import coverage, dissenter, false_alarms

TEAMS = 100


def main() -> None:
    print(f"{TEAMS} teams of 30 people, 8 models, 40 votes each; team and personal spread 0.6, unless stated")
    print("\nCoverage of 95% intervals: personal, team")
    for name, shape in {
        "as above": {},
        "personal spread 0.3": {"personal": 0.3},
        "personal spread 1.0": {"personal": 1.0},
        "15 shared prompts, luck 0.6": {"prompts": 15, "luck": 0.6},
        "4 topics, spread 0.6": {"topics": 4, "topic": 0.6, "personal": 0.3},
        "3 people, 10 votes each": {"people": 3, "votes": 10},
    }.items():
        print("  {:32}{:7.1%}{:7.1%}".format(name, *coverage(TEAMS, **shape)))
    print("\nSaid to differ, with identical tastes")
    for name, shape in {
        "as above": {},
        "10 votes each": {"votes": 10},
        "200 votes each": {"votes": 200},
        "3 people": {"people": 3},
        "30% ties": {"ties": 0.3},
        "15 shared prompts, luck 0.6": {"prompts": 15, "luck": 0.6},
    }.items():
        print(f"  {name:32}{false_alarms(TEAMS, **shape):7.1%}")
    print("\nOne person with reversed taste: found, given one of their top three, both")
    for personal in (0, 0.3, 0.6):
        print("  others' spread {:<17}{:7.1%}{:7.1%}{:7.1%}".format(personal, *dissenter(TEAMS, personal)))


if __name__ == "__main__":
    main()
