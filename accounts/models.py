from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

DEFAULT_PLACES = 200  # Of a join link.


class Role(models.TextChoices):
    MEMBER = "member"
    MANAGER = "manager"
    ADMIN = "admin"


class Group(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        ordering = [Lower("name")]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="one_group_per_name", violation_error_message="A group has this name already."
            )
        ]

    def __str__(self) -> str:
        return self.name


class Person(AbstractBaseUser):
    """Someone who can sign in. A leaver is deactivated or anonymised, never deleted, so that their votes stay."""

    email = models.EmailField(unique=True)  # Always in lower case.
    name = models.CharField(max_length=120, blank=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    group = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="people")
    # A manager with none of these reads everyone's reports.
    managed_groups = models.ManyToManyField(Group, blank=True, related_name="managers")
    is_active = models.BooleanField(default=True)
    deactivations = models.PositiveIntegerField(default=0)
    wants_mail = models.BooleanField(default=True)  # Reminders, and the note when a study closes.
    is_unverified = models.BooleanField(default=False)  # They typed their own address, and nothing has confirmed it.
    anonymised_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager["Person"]()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["email"]
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name or self.email

    def get_session_auth_hash(self) -> str:
        """Changes with each deactivation, so that old sessions do not come back with the person."""
        return f"{super().get_session_auth_hash()}:{self.deactivations}"

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def awaits_password(self) -> bool:
        """Invited, and never joined."""
        return not self.last_login and not self.has_usable_password()

    @property
    def reads_reports(self) -> bool:
        return self.role in (Role.MANAGER, Role.ADMIN)


class OneTimeLink(models.Model):
    """Lets its holder set a person's password once or, with no person, create the first admin."""

    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link for {self.person or 'the first admin'}"


class JoinLink(models.Model):
    """Lets many people join as members of one group, or of none. Revoking it deletes it."""

    group = models.OneToOneField(Group, models.CASCADE, null=True, blank=True, related_name="join_link")
    seed = models.CharField(max_length=64)  # Gives the link again, but only together with the secret key.
    digest = models.CharField(max_length=64, unique=True)
    domain = models.CharField(max_length=253, blank=True)  # In lower case. Empty allows any.
    places = models.PositiveIntegerField(default=DEFAULT_PLACES)
    joined = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["group__name", "pk"]

    def __str__(self) -> str:
        return str(self.group or "No group")

    @property
    def is_full(self) -> bool:
        return self.joined >= self.places


class PendingJoin(models.Model):
    """An address that was typed at a join link, and waits to be confirmed by mail. It is not a person yet."""

    link = models.ForeignKey(JoinLink, models.CASCADE, related_name="pending")
    email = models.EmailField()
    seed = models.CharField(max_length=64, unique=True)  # The mail carries it, signed.
    mails = models.PositiveSmallIntegerField(default=0)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "email"], name="one_pending_join_per_address")]

    def __str__(self) -> str:
        return f"Pending join {self.pk}"


class ApiToken(models.Model):
    class Scope(models.TextChoices):
        FULL = "full"  # The API and the gateway.
        GATEWAY = "gateway"
        SERVICE = "service"  # The gateway alone, for a shared chat server that names each person. An admin's.

    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.FULL, db_default=Scope.FULL)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class AuditEvent(models.Model):
    """Who did what to whom. Never holds a prompt, an answer or a key."""

    actor = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")  # None: the command line.
    action = models.CharField(max_length=40)
    # The person concerned is a reference, not text, so that anonymising them reaches the log too.
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    detail = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.action}: {self.detail}"


class SentForm(models.Model):
    """Lets `accounts.repeats` know a form that is sent again. Nothing in it can be read without that request."""

    key = models.CharField(max_length=64, primary_key=True)  # A digest of the form with its values.
    form = models.CharField(max_length=64, db_index=True)  # A digest of who sent it, from which page and to where.
    busy_until = models.DateTimeField()  # In the future while a copy is being answered.
    sealed_outcome = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Sent form {self.key[:8]}"
