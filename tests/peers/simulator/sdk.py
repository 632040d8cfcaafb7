"""Drives the simulated Cloudflare with Cloudflare's SDK. mod.rs sets up the account and names the scenario."""

import base64
import json
import re
import sys
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

import cloudflare
import httpx

SCENARIO, URL, ACCOUNT, TOKEN, TEAM = sys.argv[1:]
assert urlsplit(URL).hostname == "127.0.0.1", URL
OURS = {"account_id": ACCOUNT}


def connect(token=TOKEN, strict=True):
    return cloudflare.Cloudflare(
        base_url=URL,
        api_token=token,
        max_retries=0,
        http_client=httpx.Client(trust_env=False),
        _strict_response_validation=strict,
    )


def same(actual, expected):
    assert actual == expected, f"got {actual!r}, expected {expected!r}"


def names(listed):
    return [item.name for item in listed]


@contextmanager
def refused(status, code, text=""):
    try:
        yield
    except cloudflare.APIStatusError as error:
        same((error.status_code, [it.code for it in error.errors]), (status, [code]))
        same((error.body["success"], error.body["result"]), (False, None))
        assert text in error.errors[0].message, error.errors
    else:
        raise AssertionError(f"expected {status} with code {code}")


def tunnels(api):
    tunnels = api.zero_trust.tunnels.cloudflared
    new = tunnels.create(name="edge", config_src="cloudflare", **OURS)
    same((new.status, new.config_src, new.deleted_at), ("inactive", "cloudflare", None))
    with refused(409, 1013):
        tunnels.create(name="edge", **OURS)
    claims = json.loads(base64.b64decode(tunnels.token.get(new.id, **OURS)))
    same((claims["a"], claims["t"], len(base64.b64decode(claims["s"]))), (ACCOUNT, new.id, 32))
    configurations(api, new.id)

    running, stopped, _ = listed = list(tunnels.list(per_page=2, **OURS))
    same([it.status for it in listed], ["healthy", "down", "inactive"])
    with refused(400, 1001, "per_page"):
        tunnels.list(per_page=1001, **OURS)
    with refused(400, 1022):
        tunnels.delete(stopped.id, **OURS)
    for tunnel in running, stopped:
        tunnels.connections.delete(tunnel.id, **OURS)
    with refused(400, 1022):
        tunnels.delete(running.id, **OURS)
    tunnels.delete(stopped.id, **OURS)

    assert tunnels.get(stopped.id, **OURS).deleted_at
    same(names(tunnels.list(is_deleted=False, **OURS)), ["running", "edge"])
    again = tunnels.create(name="stopped", **OURS)
    same([it.id for it in tunnels.list(name="stopped", **OURS)], [stopped.id, again.id])
    with refused(404, 1003):
        tunnels.token.get(stopped.id, **OURS)


def configurations(api, tunnel):
    strict = api.zero_trust.tunnels.cloudflared.configurations
    with refused(404, 1055):
        strict.get(tunnel, **OURS)
    request = {"connectTimeout": 5, "access": {"required": True, "teamName": TEAM, "audTag": ["tag"]}}
    rule = {"hostname": "shop.example.com", "path": "^/a(/|$)", "service": "http://shop", "originRequest": request}
    with refused(400, 1056, "last rule"):
        strict.update(tunnel, config={"ingress": [rule]}, **OURS)
    config = {"ingress": [rule, {"hostname": "", "service": "http_status:404"}], "warp-routing": {"enabled": False}}
    same(strict.update(tunnel, config=config, **OURS).version, 1)
    same(strict.get(tunnel, **OURS).config.to_dict(), config)

    # The SDK's types demand a hostname on every rule, though the documented catch-all has none.
    del config["ingress"][1]["hostname"]
    lenient = connect(strict=False).zero_trust.tunnels.cloudflared.configurations
    stored = lenient.update(tunnel, config=config, **OURS)
    same((stored.version, stored.config.to_dict()), (2, config))
    try:
        strict.get(tunnel, **OURS)
    except cloudflare.APIResponseValidationError as error:
        faults = [(it["type"], it["loc"]) for it in error.__cause__.errors()]
        same(faults, [("missing", ("result", "config", "ingress", 1, "hostname"))])
    else:
        raise AssertionError("the SDK now takes a rule without a hostname, so this exception can go")


def zones(api):
    first = api.zones.list(account={"id": ACCOUNT}, per_page=5)
    same(first.result_info.to_dict(), {"page": 1, "per_page": 5, "count": 5, "total_count": 7})
    same([len(page.result) for page in first.iter_pages()], [5, 2, 0])
    same(names(api.zones.list(account={"id": "0" * 32})), [])
    for size in 4, 51:
        with refused(400, 1001, "per_page"):
            api.zones.list(per_page=size)
    return {zone.name: zone.id for zone in first}


def cname(label, comment="Ours: shop"):
    target = "tunnel.cfargotunnel.com"
    return dict(type="CNAME", name=f"{label}.example.com", content=target, proxied=True, ttl=1, comment=comment)


def records(api, zone):
    batch, listed = partial(api.dns.records.batch, zone_id=zone), partial(api.dns.records.list, zone_id=zone)
    a, b, _ = batch(posts=[cname("a"), cname("b"), cname("c", "x" * 100)]).posts
    same([it.type for it in listed(per_page=2)], ["A", "MX", "CNAME", "CNAME", "CNAME"])
    same(names(listed(comment={"startswith": "ours:"})), ["a.example.com", "b.example.com"])

    done = batch(posts=[cname("a")], patches=[{"id": b.id, "content": "elsewhere.example"}], deletes=[{"id": a.id}])
    same(names(done.deletes + done.posts), ["a.example.com"] * 2)
    same([(it.id, it.content, it.comment) for it in done.patches], [(b.id, "elsewhere.example", "Ours: shop")])

    before = list(listed())
    for refusal, posts in [
        (refused(400, 81053), [cname("taken")]),
        (refused(400, 81053), [cname("twice")] * 2),
        (refused(400, 9313), [cname("long", "x" * 101)]),
        (refused(400, 1004, "not allowed"), [cname("refused")]),
        (refused(400, 81045), [cname(f"n{number}") for number in range(199)]),
        (refused(400, 1001, "at most 200"), [cname(f"n{number}") for number in range(200)]),
    ]:
        with refusal:
            batch(deletes=[{"id": b.id}], posts=posts)
    with refused(404, 81044):
        batch(deletes=[{"id": b.id}, {"id": a.id}])
    same(list(listed()), before)


def access(api):
    same(api.zero_trust.organizations.list(**OURS).auth_domain, f"{TEAM}.cloudflareaccess.com")
    staff, robots = api.zero_trust.access.policies.list(per_page=1, **OURS)
    same((staff.decision, robots.decision), ("allow", "non_identity"))

    def draft(domain, *policies):
        links = [{"id": id, "precedence": number} for number, id in enumerate(policies, 1)]
        return dict(type="self_hosted", name="shop", domain=domain, policies=links, **OURS)

    applications = api.zero_trust.access.applications
    shop = applications.create(**draft("shop.example.com", staff.id))
    admin = applications.create(**draft("shop.example.com/admin", staff.id))
    assert shop.aud != admin.aud
    with refused(409, 11010):
        applications.create(**draft(shop.domain))
    with refused(409, 11010):
        applications.update(admin.id, **draft(shop.domain))
    with refused(400, 12130, "policy"):
        applications.create(**draft("new.example.com", shop.id))
    with refused(400, 12130, "zone"):
        applications.create(**draft("shop.example.net"))
    changed = applications.update(shop.id, **draft(shop.domain, robots.id, staff.id))
    same(changed.aud, shop.aud)
    same([(it.name, it.precedence) for it in changed.policies], [("robots", 1), ("staff", 2)])

    # The answer is a union of many types, and a wrong shape could pass as a looser one.
    listed = list(applications.list(per_page=1, **OURS))
    same([it.id for it in listed], [shop.id, admin.id])
    same({type(it).__name__ for it in [shop, changed, *listed]}, {"SelfHostedApplication"})
    same(applications.delete(admin.id, **OURS).id, admin.id)
    with refused(404, 11021):
        applications.delete(admin.id, **OURS)


def rights(api, zone_ids):
    with refused(401, 10000):
        connect("unknown").zones.list()
    narrow = connect("only-example-org")
    same(names(narrow.dns.records.list(zone_id=zone_ids["example.org"])), [])
    for forbidden in [
        narrow.zones.list,
        partial(narrow.dns.records.list, zone_id=zone_ids["example.com"]),
        partial(narrow.zero_trust.tunnels.cloudflared.list, **OURS),
        partial(narrow.zero_trust.access.applications.list, **OURS),
        partial(narrow.zero_trust.organizations.list, **OURS),
        partial(api.zero_trust.tunnels.cloudflared.list, account_id="0" * 32),
    ]:
        with refused(403, 10000):
            forbidden()
    with refused(404, 7003):
        api.get("/nowhere", cast_to=object)


def every_route():
    api = connect()
    tunnels(api)
    zone_ids = zones(api)
    records(api, zone_ids["example.com"])
    access(api)
    rights(api, zone_ids)


def limits():
    api = connect()
    headers = api.zones.with_raw_response.list().headers
    same(headers["ratelimit-policy"], '"default";q=4;w=300')
    assert re.fullmatch(r'"default";r=3;t=\d+', headers["ratelimit"]), headers
    same(names(api.zones.list(per_page=50)), ["example.com", "example.org"])
    try:
        connect("another").zones.list()
    except cloudflare.RateLimitError as error:
        same([error.response.headers[name] for name in ("retry-after", "ratelimit")], ["300", '"default";r=0;t=300'])
    else:
        raise AssertionError("a fifth call was let through")


{"every_route": every_route, "limits": limits}[SCENARIO]()
