"""Linking imported voters by their address."""

from tests.forms.sendings import Send, sends


@sends("imported_voters")
def link_all(scene):
    voter = scene.study.voters.create(kind="imported", name=scene.member.email.upper())
    return Send({"voters": str(voter.pk)})
