from django.urls import path

from plans.decision import views

urlpatterns = [path("studies/<slug:slug>/team/decision/", views.decision, name="decision")]
