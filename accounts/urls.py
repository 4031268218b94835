from allauth.account import views as allauth
from django.urls import path, re_path

from accounts.views import audit, own, people, tokens

urlpatterns = [
    # Only these of allauth's pages: email addresses are the admin's to set.
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),  # Says that an invitation is needed.
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/password/reset/", own.forgot_password, name="account_reset_password"),
    path("accounts/password/reset/done/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "accounts/password/reset/key/done/",
        allauth.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("accounts/sso/", own.start_single_sign_on, name="openid_connect_login"),
    path("accounts/oidc/<str:provider_id>/login/callback/", own.finish_single_sign_on, name="openid_connect_callback"),
    path("accounts/sso/cancelled/", allauth.login, name="socialaccount_login_cancelled"),
    path("mail/stop/<str:signed>/", own.opt_out, name="opt_out"),
    path("audit/", audit.audit_log, name="audit_log"),
    path("join/<str:secret>/", own.join, name="join"),
    path("account/", own.account, name="account"),
    path("account/anonymise/", own.anonymise, name="anonymise_self"),
    path("account/tokens/", tokens.tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("people/", people.people, name="people"),
    path("people/invite/", people.invite, name="invite"),
    path("people/<int:pk>/", people.edit_person, name="edit_person"),
    path("people/<int:pk>/link/", people.new_link, name="new_link"),
    path("people/<int:pk>/anonymise/", people.anonymise, name="anonymise"),
    path("groups/new/", people.edit_group, name="new_group"),
    path("groups/<int:pk>/", people.edit_group, name="edit_group"),
    path("groups/<int:pk>/delete/", people.delete_group, name="delete_group"),
]
