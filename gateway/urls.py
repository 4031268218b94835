from django.urls import URLPattern, URLResolver, path

from gateway.views import connecting, managing

urlpatterns: list[URLPattern | URLResolver] = [
    path("studies/<slug:slug>/me/chat-tool/", connecting.chat_tool, name="chat_tool"),
    path("studies/<slug:slug>/me/chat-tool/instructions/", connecting.switch_instructions, name="switch_instructions"),
    path("gateway/", managing.overview, name="gateway"),
    path("gateway/limits/", managing.everyones_limits, name="everyones_limits"),
    path("gateway/limits/person/", managing.persons_limits, name="persons_limits"),
    path("gateway/tokens/new/", managing.new_service_token, name="new_service_token"),
    path("gateway/tokens/<int:pk>/revoke/", managing.revoke_service_token, name="revoke_service_token"),
]
