package dev.granary.operator.warehouse;

import dev.granary.client.GranaryClient;
import dev.granary.client.StorageClient;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.Member.State;
import dev.granary.operator.guard.api.DataGuardStandby;
import dev.granary.operator.job.Restores;
import dev.granary.operator.kube.Applier;
import dev.granary.operator.status.Conditions;
import dev.granary.operator.status.Events;
import dev.granary.operator.status.Findings;
import dev.granary.operator.status.Findings.Finding;
import dev.granary.operator.status.StatusUpdate;
import dev.granary.operator.warehouse.api.WarehouseDatabase;
import dev.granary.operator.warehouse.api.WarehouseSpec;
import dev.granary.operator.warehouse.api.WarehouseStatus;
import dev.granary.operator.warehouse.api.WorkloadSpec;
import dev.granary.operator.warehouse.objects.Image;
import dev.granary.operator.warehouse.objects.Names;
import dev.granary.operator.warehouse.objects.PodTemplates;
import dev.granary.operator.warehouse.objects.Role;
import dev.granary.operator.warehouse.objects.WarehouseObjects;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One pass over one warehouse. It takes the steps that are safe now, waits for nothing, and remembers nothing. */
final class Reconciliation {
    private static final Duration STORAGE_TIMEOUT = Duration.ofSeconds(20);
    private static final int MAX_DRIFT = 10;
    private static final Duration WHILE_CHANGING = Duration.ofSeconds(3);

    private final Instant now = Instant.now();
    private final Findings findings = new Findings();
    private final WarehouseDatabase warehouse;
    private final WarehouseSpec spec;
    private final Names names;
    private final WarehouseObjects objects;
    private final KubernetesClient kubernetes;
    private final Applier applier;
    private final Events events;
    private final Observed observed;
    private final Volumes volumes;

    private final Image image;
    private Contact contact = Contact.none("The Secrets are not in order");
    private boolean initialized;
    private @Nullable List<String> drift;

    Reconciliation(WarehouseDatabase warehouse, Context<WarehouseDatabase> context, Image operatorsImage) {
        this.warehouse = warehouse;
        spec = warehouse.getSpec();
        names = Names.of(warehouse);
        objects = new WarehouseObjects(warehouse);
        kubernetes = context.getClient();
        applier = new Applier(context);
        events = new Events(kubernetes, warehouse);
        observed = Observed.read(kubernetes, names);
        volumes = new Volumes(kubernetes, objects, observed);

        StatefulSet catalog = observed.catalog();
        image = (catalog == null
                        ? operatorsImage
                        : operatorsImage.orAsIn(catalog.getSpec().getTemplate()))
                .with(spec.image(), spec.version());
        initialized = InitialSql.hasRun(observed);
    }

    UpdateControl<WarehouseDatabase> run() {
        volumes.grow(Role.CATALOG, findings);
        volumes.grow(Role.CELL, findings);
        keepNetwork();
        findings.attempt("SecretUnusable", () -> {
            WarehouseSecrets secrets = new WarehouseSecrets(kubernetes, names, events, now);
            Secret admin = secrets.keep(
                    spec.tls(),
                    spec.servesTrino(),
                    new Names(
                            names.namespace(),
                            warehouse
                                    .getMetadata()
                                    .getLabels()
                                    .getOrDefault(Names.STANDBY_OF_LABEL, names.warehouse())));
            Function<Role, String> digests = role -> role == Role.BACKUP
                    ? secrets.digestOf(Objects.requireNonNull(spec.backup()).secretName())
                    : WarehouseSecrets.passwordDigest(admin);
            try (GranaryClient client = WarehouseClients.open(kubernetes, names, admin)) {
                keepServices(client, new PodTemplates(warehouse, image, digests));
            }
        });
        Health.examine(observed.pods(), now, contact, findings);
        UpdateControl<WarehouseDatabase> update = status();
        return findings.anyInProgress() ? update.rescheduleAfter(WHILE_CHANGING) : update;
    }

    /** One that is refused, such as a load balancer, must not leave the pods without the others. */
    private void keepNetwork() {
        objects.servicesAndBudgets().forEach(object -> findings.attempt("NetworkRefused", () -> applier.apply(object)));
        Consumer<HasMetadata> keep = spec.networkPolicy() ? applier::apply : applier::remove;
        findings.attempt("NetworkRefused", () -> keep.accept(objects.networkPolicy()));
    }

    private void keepServices(GranaryClient client, PodTemplates templates) {
        StorageClient storage = new StorageClient(client.withTimeout(STORAGE_TIMEOUT));
        contact = Contact.make(storage, observed);
        StorageClient.Report report = contact.report();
        if (report != null) {
            findings.attempt("RedundancyRefused", () -> keepRedundancy(storage, report));
            findings.attempt("InitialSqlFailed", () -> initialize(client, report));
            findings.attempt("WorkloadRefused", () -> keepWorkload(client.withTimeout(STORAGE_TIMEOUT)));
        }
        CellScaling scaling = new CellScaling(names, spec.cells().count(), observed, report);
        WarehousePods pods =
                new WarehousePods(kubernetes, warehouse, observed, volumes, templates, contact, findings, now);
        findings.attempt(
                "PodsRefused",
                () -> pods.keep(
                        scaling.replicas(),
                        () -> findings.attempt(
                                "DrainRefused",
                                () -> scaling.step(kubernetes, storage, volumes, events)
                                        .ifPresent(findings::add))));
    }

    private void keepRedundancy(StorageClient storage, StorageClient.Report report) {
        var level = spec.redundancy().level();
        if (report.redundancy() == level) {
            return;
        }
        findings.add(Finding.progress("Rebalancing", "Changing the redundancy, once there are enough cells"));
        if (activeCells(report) >= level.copies()) {
            storage.setRedundancy(level);
        }
    }

    /** Waits for every cell, so that the first rows are placed as they should be. */
    private void initialize(GranaryClient client, StorageClient.Report report) {
        if (initialized) {
            return;
        }
        if (activeCells(report) < spec.cells().count()
                || report.redundancy() != spec.redundancy().level()) {
            findings.add(Finding.progress("Waiting", "Waiting for the cells to join"));
            return;
        }
        // A restore or a standby needs an empty warehouse, and brings what the scripts once made.
        List<String> scripts =
                Restores.awaited(kubernetes, names).isPresent() || hasStandby() ? null : spec.initialSql();
        InitialSql.run(Objects.requireNonNullElse(scripts, List.of()), client, observed, volumes);
        initialized = true;
    }

    /** A warehouse that is to be restored, or to follow its standby, must stay empty. */
    private void keepWorkload(GranaryClient client) {
        WorkloadSpec workload = spec.workload();
        if (workload == null
                || !initialized
                || Restores.awaited(kubernetes, names).isPresent()
                || (hasStandby()
                        && client.query("SELECT 1 FROM dba_tables WHERE ROWNUM = 1")
                                .rows()
                                .isEmpty())) {
            return;
        }
        try {
            drift = WorkloadUpkeep.run(client, workload);
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.READ_ONLY_STANDBY) {
                throw failure;
            }
            drift = List.of("The plan is not as the spec says, and a standby cannot change it");
        }
    }

    private boolean hasStandby() {
        return kubernetes.resources(DataGuardStandby.class).inNamespace(names.namespace()).list().getItems().stream()
                .anyMatch(standby -> standby.getSpec().primary().equals(names.warehouse()) && standby.hasJoined());
    }

    private static long activeCells(StorageClient.Report report) {
        return report.cells().stream()
                .filter(cell -> cell.state() == State.ACTIVE)
                .count();
    }

    private UpdateControl<WarehouseDatabase> status() {
        WarehouseStatus before = warehouse.getStatus();
        Conditions conditions = new Conditions(warehouse, before == null ? List.of() : before.conditions());
        Health.describe(contact, initialized, findings, conditions);
        if (drift != null) {
            conditions.set(
                    WarehouseStatus.IN_SYNC,
                    drift.isEmpty(),
                    drift.isEmpty() ? "NoDrift" : "Drift",
                    drift.isEmpty()
                            ? "The resource plan has no drift"
                            : drift.stream().limit(MAX_DRIFT).collect(Collectors.joining(". ")));
        } else if (spec.workload() != null) {
            conditions.unknown(WarehouseStatus.IN_SYNC, "NotCompared");
        }
        WarehouseStatus status = new WarehouseStatus(
                warehouse.getMetadata().getGeneration(),
                conditions.list(),
                names.url(spec.tls().enabled()),
                names.adminSecret(),
                image.version(),
                observed.pods(Role.CELL).size(),
                names.selectorText(Role.CELL));
        return StatusUpdate.of(warehouse, status, conditions, events);
    }
}
