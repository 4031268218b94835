"""Keeping the page of a whole report light in a large company. Its downloads list everyone."""

from dataclasses import replace

from rankings.boards import Context

MOST_PEOPLE_LISTED = 500


def shorten_lists(report: Context) -> Context:
    """Takes a `Document`'s context. Only the tables of people are cut: every figure still covers everyone."""
    most = MOST_PEOPLE_LISTED
    shortened: Context = {}
    taking_part = report.get("taking_part")
    if taking_part and len(taking_part["rows"]) > most:
        shortened["taking_part"] = taking_part | {"rows": taking_part["rows"][:most]}
    heat = report.get("heat")
    if heat and len(heat["page"]) > most:
        shortened["heat"] = heat | {"page": heat["page"][:most]}
    decision = report.get("decision")
    if decision and len(decision.people) > most:
        shortened["decision"] = replace(
            decision,
            people=decision.people[:most],
            unnamed_people=decision.unnamed_people + len(decision.people) - most,
            losers=decision.losers[:most],
        )
    return report | shortened | {"lists_cut_at": most if shortened else None}
