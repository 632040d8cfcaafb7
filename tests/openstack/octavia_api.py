"""Octavia's API on SQLite with no-op drivers, and /provider/ for ./settle: octavia_api.py FOLDER PORT"""

import sys
from collections.abc import Iterable
from importlib.metadata import EntryPoint
from pathlib import Path
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from octavia.api.app import setup_app
from octavia.api.drivers.driver_agent.driver_updater import DriverUpdater
from octavia.common import constants
from octavia.db import api as db
from octavia.db import base_models, models
from oslo_config import cfg
from stevedore.extension import ExtensionManager

PROVIDERS = ("amphora", "ovn", "noop_driver")

CONFIG = """
[DEFAULT]
transport_url = fake://
[api_settings]
# No Keystone, as with noauth, but quotas are kept.
auth_strategy = testing
enabled_provider_drivers = {providers}
default_provider_driver = amphora
[controller_worker]
network_driver = network_noop_driver
[certificates]
cert_manager = local_cert_manager
[database]
connection = sqlite:///{state}/octavia.db
sqlite_synchronous = false
"""

# The migrations would fill these, but they do not run on SQLite.
LOOKUP_TABLES = {
    models.ProvisioningStatus: constants.SUPPORTED_PROVISIONING_STATUSES,
    models.OperatingStatus: constants.SUPPORTED_OPERATING_STATUSES,
    models.HealthMonitorType: constants.SUPPORTED_HEALTH_MONITOR_TYPES,
    models.Algorithm: constants.SUPPORTED_LB_ALGORITHMS,
    models.Protocol: constants.SUPPORTED_PROTOCOLS,
    models.SessionPersistenceType: constants.SUPPORTED_SP_TYPES,
    models.LBTopology: constants.SUPPORTED_LB_TOPOLOGIES,
    models.ClientAuthenticationMode: constants.SUPPORTED_CLIENT_AUTH_MODES,
}

KINDS = {
    "loadbalancers": models.LoadBalancer,
    "listeners": models.Listener,
    "pools": models.Pool,
    "members": models.Member,
    "healthmonitors": models.HealthMonitor,
}

Report = dict[str, list[dict[str, str]]]


def alias_providers() -> None:
    """Replaces the list of drivers, since a second entry point named amphora would clash with the real one."""
    group = "octavia.api.drivers"
    noop = "octavia.api.drivers.noop_driver.driver:NoopProviderDriver"
    ExtensionManager.ENTRY_POINT_CACHE[group] = [EntryPoint(name, noop, group) for name in PROVIDERS]


def create_tables() -> None:
    base_models.BASE.metadata.create_all(db.get_engine())
    with db.session().begin() as session:
        session.add_all(model(name=name) for model, names in LOOKUP_TABLES.items() for name in names)


def is_going(row: base_models.OctaviaBase) -> bool:
    """The API marks only what was asked for; a provider takes its children too."""
    owner = getattr(row, "pool", None) or getattr(row, "load_balancer", None)
    return row.provisioning_status == "PENDING_DELETE" or (owner is not None and is_going(owner))


def finished_changes() -> Report:
    report: Report = {kind: [] for kind in KINDS}
    with db.session().begin() as session:
        for kind, model in KINDS.items():
            for row in session.query(model):
                if is_going(row):
                    provisioning, operating = "DELETED", "OFFLINE"
                elif row.provisioning_status.startswith("PENDING_"):
                    unwatched = kind == "members" and row.pool.health_monitor is None
                    provisioning, operating = "ACTIVE", "NO_MONITOR" if unwatched else "ONLINE"
                else:
                    continue
                report[kind].append({"id": row.id, "provisioning_status": provisioning, "operating_status": operating})
    return report


def act_as_provider(words: list[str]) -> str | None:
    """Returns what went wrong, if anything did."""
    match words:
        case ["settle"]:
            report = finished_changes()
        case ["error", balancer]:
            with db.session().begin() as session:
                if session.get(models.LoadBalancer, balancer) is None:
                    return f"no balancer {balancer}"
            report = {"loadbalancers": [{"id": balancer, "provisioning_status": "ERROR"}]}
        case _:
            return "no such action"
    return DriverUpdater().update_loadbalancer_status(report).get("fault_string")


def with_provider(api: WSGIApplication) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        first, *words = environ["PATH_INFO"].strip("/").split("/")
        if first != "provider":
            # What Keystone's middleware would add for an administrator's token.
            return api(environ | {"HTTP_X_ROLES": "admin,member,reader"}, start_response)
        fault = act_as_provider(words)
        start_response("400 Bad Request" if fault else "200 OK", [("Content-Type", "text/plain")])
        return [f"{fault}\n".encode()] if fault else []

    return application


def main(state: Path, port: int) -> None:
    config = state / "octavia.conf"
    config.write_text(CONFIG.format(state=state, providers=",".join(f"{name}:No-op" for name in PROVIDERS)))
    alias_providers()
    api = setup_app(argv=["octavia-api", "--config-file", str(config)])
    # SQLite's engine refuses this option, to which Octavia gives a default.
    cfg.CONF.set_override("pool_timeout", None, group="database")
    create_tables()
    # One request at a time, as SQLite has no row locks.
    make_server("127.0.0.1", port, with_provider(api)).serve_forever()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
