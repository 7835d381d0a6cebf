"""Mistakes that an API server accepts, and that one run on a cluster may not show."""

from manifests import Overlay
from programs import known_variables, settings

# From docs/settings.md.
DRAIN_S = 30
# The cluster's DNS cache, and the time between a caller's lookups.
STALE_ADDRESSES_S = 30 + 5


def test_programs_know_their_variables(overlay: Overlay) -> None:
    known_to_any = set().union(*map(known_variables, overlay.programs))
    for program in overlay.programs:
        own = {each["name"] for each in program.container["env"]}
        assert own - known_variables(program) == set(), program
        assert overlay.environment(program).keys() - known_to_any == set(), program


def test_a_program_mounts_only_the_secrets_that_it_reads(overlay: Overlay) -> None:
    for program in overlay.programs:
        read = {value for name, value in overlay.environment(program).items()
                if name in known_variables(program)}
        secrets = {path for path in overlay.files(program) if path.startswith("/run/secrets/")}
        assert secrets - read == set(), program


def test_servers_have_the_token_that_they_need_beyond_loopback(overlay: Overlay) -> None:
    for server in overlay.servers:
        assert "LOCKSTOCK_TOKEN_FILE" in settings(overlay, server), server


def test_pods_see_their_files_change(overlay: Overlay) -> None:
    for program in overlay.programs:
        for mount in program.container["volumeMounts"]:
            assert not mount.keys() & {"subPath", "subPathExpr"}, program


def test_only_components_bring_the_tokens_file_and_the_webhook_program(overlay: Overlay) -> None:
    for server in overlay.servers:
        is_wanted = overlay.is_full and "LOCKSTOCK_TOKENS_FILE" in known_variables(server)
        assert ("LOCKSTOCK_TOKENS_FILE" in settings(overlay, server)) == is_wanted, server
    assert ("lockstock-webhook" in {server.name for server in overlay.servers}) == overlay.is_full


def test_the_cluster_adds_no_variable_and_no_token(overlay: Overlay) -> None:
    for workload in overlay.workloads:
        assert workload.pod["enableServiceLinks"] is False, workload
        assert workload.pod["automountServiceAccountToken"] is False, workload


def test_applying_makes_no_secret_and_starts_no_load(overlay: Overlay) -> None:
    assert overlay.all("Secret") == overlay.all("Job") == []
    assert overlay.find("CronJob", "lockstock-load")["spec"]["suspend"] is True


def test_no_probe_that_restarts_a_server_waits_for_its_migration(overlay: Overlay) -> None:
    for server in overlay.servers:
        for probe in ("startupProbe", "livenessProbe"):
            assert server.container[probe]["httpGet"]["path"] == "/healthz", server


def test_servers_have_time_to_drain(overlay: Overlay) -> None:
    for server in overlay.servers:
        hooks = server.container.get("lifecycle")
        pause_s = hooks["preStop"]["sleep"]["seconds"] if hooks else 0
        assert server.pod["terminationGracePeriodSeconds"] >= pause_s + DRAIN_S, server


def test_a_pod_that_callers_find_by_name_serves_until_they_know_the_others(
        overlay: Overlay) -> None:
    for name in ("lockstock-order", "lockstock-stock"):
        (server,) = (each for each in overlay.servers if each.name == name)
        assert server.container["lifecycle"]["preStop"]["sleep"]["seconds"] > STALE_ADDRESSES_S


def test_each_server_has_one_disruption_budget(overlay: Overlay) -> None:
    guarded = [workload.name for budget in overlay.all("PodDisruptionBudget")
               for workload in overlay.selected(budget["spec"]["selector"])]
    assert sorted(guarded) == sorted(server.name for server in overlay.servers)


def test_production_has_several_replicas_of_each_server(overlays: dict[str, Overlay]) -> None:
    production = overlays["production-full"]
    least = {each.name: each.manifest["spec"].get("replicas") for each in production.servers}
    for scaler in production.all("HorizontalPodAutoscaler"):
        name = scaler["spec"]["scaleTargetRef"]["name"]
        assert least[name] is None, f"each apply would undo the scaling of {name}"
        least[name] = scaler["spec"]["minReplicas"]
    assert all(count and count >= 2 for count in least.values()), least
