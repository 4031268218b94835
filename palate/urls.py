from django.urls import include, path

from palate import views
from palate.api import api_urls
from palate.example.views import add_example

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
    path("status/", views.status, name="status"),
    path("example/", add_example, name="add_example"),
    path("api/v1/", api_urls()),
    path("", include("accounts.urls")),
    path("", include("accounts.join_links.urls")),
    path("", include("studies.urls")),
    path("", include("voting.urls")),
    path("", include("rankings.topics.urls")),
    path("", include("judges.urls")),
    path("", include("plans.urls")),
    path("", include("reports.urls")),
    path("", include("exchange.urls")),
    path("", include("gateway.urls")),
    path("", include("gateway.kept.urls")),
]

handler404 = views.not_found
handler500 = views.server_error
