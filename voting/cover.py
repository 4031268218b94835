"""How many colleagues, with how many votes, hide one of them. Free of Django, since the statistics ask too."""

CROWD = 3  # A ranking of part of the team hides a person only among this many.
COVER_VOTES = 5  # Fewer votes than this hide neither a colleague nor a ballot.
