import pytest
from rest_framework.test import APIClient

from dacap.accounts.tokens import renew_token


@pytest.fixture
def authorization(admin_user):
    return f"Token {renew_token(admin_user)}"


@pytest.fixture
def api(authorization):
    """Call the API with a token, check the status, and return the body."""
    client = APIClient(headers={"Authorization": authorization})

    def call(method, path, data=None, status=200, encoding="json"):
        options = {} if method == "get" else {"format": encoding}
        response = getattr(client, method)(f"/api/{path}", data, **options)
        assert response.status_code == status, response.content
        is_json = response.get("Content-Type") == "application/json"
        return response.json() if is_json and response.content else response.content

    return call
