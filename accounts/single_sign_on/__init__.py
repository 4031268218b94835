"""Signing in through an OpenID Connect provider. docs/single-sign-on.md gives the rules."""

from accounts.single_sign_on.adapter import SingleSignOnAdapter

__all__ = ["SingleSignOnAdapter"]
