from django.urls import include, path

from plans.views import adopting, money, plan

urlpatterns = [
    path("studies/<slug:slug>/plan/", plan.show_plan, name="plan"),
    path("studies/<slug:slug>/plan/adopt/", adopting.adopt, name="adopt_plan"),
    path("studies/<slug:slug>/setup/prices/", money.edit_terms, name="plan_terms"),
    path("", include("plans.decision.urls")),
    path("", include("plans.instructions.urls")),
    path("", include("plans.rounds.urls")),
]
