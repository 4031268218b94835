from django.urls import path

from plans.instructions import views

urlpatterns = [
    path("studies/<slug:slug>/me/instructions/", views.instructions, name="instructions"),
    path("studies/<slug:slug>/me/instructions/test/", views.next_battle, name="test_instructions"),
]
