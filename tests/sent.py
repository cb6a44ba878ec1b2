"""Read the requests that the simulated endpoint was sent."""


def stage(request):
    return request["response_format"]["json_schema"]["name"]


def brief(request):
    return request["messages"][1]["content"]


def is_render(request):
    return request["response_format"]["json_schema"]["name"] == "render"


def title_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("name")
