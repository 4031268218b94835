"""Accounts."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str

from accounts.links import issue_link
from accounts.mail import opt_out_signer
from accounts.tokens import issue_token
from tests.forms.scene import PASSWORD
from tests.forms.sendings import Send, sends, to

NEW_PASSWORD = "another long passphrase"
ONLY_READ = {
    *("healthz", "metrics", "status", "people", "audit_log"),
    *("account_signup", "account_inactive", "account_reset_password_done", "account_reset_password_from_key_done"),
    *("openid_connect_login", "openid_connect_callback"),
}


@sends("account_logout")
def nothing_but_a_button(scene):
    return Send()


@sends("account_login", "socialaccount_login_cancelled")
def sign_in(scene):
    return Send({"login": scene.admin.email, "password": PASSWORD}, is_signed_in=False)


@sends("account_change_password")
def change_password(scene):
    return Send({"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


@sends("account_set_password")
def set_password(scene):
    scene.admin.set_unusable_password()
    scene.admin.save()
    return Send({"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


@sends("account_reset_password")
def ask_for_a_reset(scene):
    return Send({"email": scene.admin.email}, is_signed_in=False)


@sends("account_reset_password_from_key")
def reset_password(scene):
    arguments = {"uidb36": user_pk_to_url_str(scene.admin), "key": default_token_generator.make_token(scene.admin)}
    return Send({"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}, arguments, is_signed_in=False)


@sends("join")
def join(scene):
    secret = issue_link(scene.member).split("/")[-2]
    return Send({"name": "Mo", "password": PASSWORD}, {"secret": secret}, is_signed_in=False)


@sends("opt_out")
def opt_out(scene):
    return Send({}, {"signed": opt_out_signer.sign(str(scene.member.pk))}, is_signed_in=False)


@sends("account", "tokens", "new_group")
def only_a_name(scene):
    return Send({"name": "Typed name"})


@sends("revoke_token")
def revoke_token(scene):
    issue_token(scene.admin, name="script")
    return to(scene.admin.tokens.get())


@sends("invite")
def invite(scene):
    return Send({"emails": "one@example.org, two@example.org", "role": "member", "send_mail": "on"})


@sends("edit_person")
def edit_person(scene):
    return to(scene.member, role="manager", group=scene.group.pk, managed_groups=[scene.group.pk], active="on")


@sends("new_link", "anonymise")
def about_the_member(scene):
    return to(scene.member)


@sends("edit_group", "delete_group")
def about_the_group(scene):
    return to(scene.group, name="Help desk")
