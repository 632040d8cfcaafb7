"""Neutron's API on SQLite, with ml2 and routers but no agents: neutron_api.py FOLDER PORT"""

import sys
from pathlib import Path
from wsgiref.simple_server import make_server

from neutron.common import config
from neutron.db.migration.models import head
from neutron.db.models.securitygroup_default_rules import SecurityGroupDefaultRule
from neutron.server.api import api_server
from neutron_lib import context
from neutron_lib.db import api as db

CONFIG = """
[DEFAULT]
auth_strategy = noauth
api_paste_config = {prefix}/etc/neutron/api-paste.ini
state_path = {state}
transport_url = fake://
core_plugin = ml2
service_plugins = router
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false
dhcp_agent_notification = false
network_auto_schedule = false
router_auto_schedule = false
[ml2]
type_drivers = local
project_network_types = local
extension_drivers = port_security
[oslo_concurrency]
lock_path = {state}
[database]
connection = sqlite:///{state}/neutron.db
sqlite_synchronous = false
"""


def create_tables() -> None:
    """Stands in for the migrations, which do not run on SQLite. They also store the rules that a new group starts with."""
    head.get_metadata().create_all(db.CONTEXT_WRITER.get_engine())
    with db.CONTEXT_WRITER.using(context.get_admin_context()) as session:
        session.add_all(
            SecurityGroupDefaultRule(
                direction=direction,
                ethertype=ethertype,
                remote_group_id="PARENT" if direction == "ingress" else None,
                used_in_default_sg=True,
                used_in_non_default_sg=direction == "egress",
                description=f"Legacy default SG rule for {direction} traffic",
            )
            for direction in ("egress", "ingress")
            for ethertype in ("IPv4", "IPv6")
        )


def main(state: Path, port: int) -> None:
    file = state / "neutron.conf"
    file.write_text(CONFIG.format(state=state, prefix=sys.prefix))
    config.register_common_config_options()
    config.init(["--config-file", str(file)])
    config.setup_logging()
    config.set_config_defaults()
    create_tables()
    # One request at a time, as SQLite has no row locks.
    make_server("127.0.0.1", port, api_server()).serve_forever()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
