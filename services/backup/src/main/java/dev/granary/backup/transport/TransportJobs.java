package dev.granary.backup.transport;

import dev.granary.backup.Warehouse;
import dev.granary.backup.job.Job;
import dev.granary.backup.job.JobKind;
import dev.granary.backup.job.Parameters;
import dev.granary.backup.repository.Repositories;
import dev.granary.backup.repository.Repository;
import dev.granary.backup.repository.RestorePoint;
import dev.granary.backup.store.Store;
import dev.granary.backup.store.Stores;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.transport.Cargo;
import dev.granary.model.transport.CargoRights;
import dev.granary.model.transport.Renames;
import dev.granary.model.transport.TransportSet;
import dev.granary.model.transport.WrittenNames;
import dev.granary.protocol.lifecycle.Pin;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The kinds of job that move tablespaces, tables and partitions. */
public final class TransportJobs {
    /** The schema of a table whose name gives none. */
    private static final String SCHEMA = "ADMIN";

    private static final Duration TURN_PAUSE = Duration.ofMillis(100);

    private final Warehouse warehouse;
    private final Function<String, Store> stores;
    private final Repositories repositories;
    private final Committer committer;
    private final Importer importer;
    /** Bundles are written one at a time, so that two jobs can never write the same one. */
    private final Semaphore turn = new Semaphore(1);

    public TransportJobs(
            Warehouse warehouse, Function<String, Store> stores, Repositories repositories, CheckedCommits checked) {
        this.warehouse = warehouse;
        this.stores = stores;
        this.repositories = repositories;
        committer = new Committer(warehouse.catalog(), checked);
        importer = new Importer(warehouse, committer);
    }

    public Map<String, JobKind> kinds() {
        return Map.of(
                "export", this::export, "import", this::attach, "archive", this::archive, "recover", this::recover);
    }

    private JobKind.Work export(Parameters parameters) {
        List<String> names =
                parameters.texts("tablespaces").stream().map(WrittenNames::one).toList();
        if (names.isEmpty()) {
            throw Parameters.invalid("Give the parameter tablespaces");
        }
        String location = Stores.wellFormed(parameters.text("to"));
        boolean constraints = !parameters.flag("skipConstraints");
        return job -> writing(location, job, writer -> export(names, constraints, parameters.user(), writer, job));
    }

    private Summary export(List<String> names, boolean constraints, String user, BundleWriter writer, Job job) {
        String key = Committer.keyOf(job);
        Optional<Bundle> earlier = writer.existing();
        if (earlier.isPresent()) {
            if (!earlier.get().manifest().jobKey().equals(key)) {
                throw writer.occupied("another bundle");
            }
            return Summary.of(earlier.get().cargo());
        }
        Pin pin = warehouse.pin();
        try {
            Snapshot snapshot = warehouse.catalog().current().snapshot();
            TransportSet set = new TransportSet(snapshot, names);
            set.requireExportable(constraints);
            Cargo cargo = new CargoRights(snapshot, user).toExport(set.cargo());
            writer.write(cargo, snapshot.scn(), key, null);
            writer.readBack(cargo);
            return Summary.of(cargo);
        } finally {
            pin.release().run();
        }
    }

    private JobKind.Work archive(Parameters parameters) {
        ObjectName table = WrittenNames.qualified(parameters.text("table"), SCHEMA);
        String partition = WrittenNames.one(parameters.text("partition"));
        String location = Stores.wellFormed(parameters.text("to"));
        return job -> writing(
                location,
                job,
                writer -> new Archival(warehouse, committer, writer, table, partition, parameters.user(), job).run());
    }

    private JobKind.Work attach(Parameters parameters) {
        String location = Stores.wellFormed(parameters.text("from"));
        Renames renames = renames(parameters);
        boolean dryRun = parameters.flag("dryRun");
        return once(job -> {
            try (Store store = stores.apply(location)) {
                Bundle bundle = new Bundle(store);
                Cargo cargo = rightsOf(parameters).toImport(bundle.cargo(), renames);
                if (!dryRun) {
                    return importer.attach(cargo, bundle::file, renames, job);
                }
                bundle.verify(cargo.segments(), job);
                return importer.rehearse(cargo, renames);
            }
        });
    }

    private JobKind.Work recover(Parameters parameters) {
        String location = Stores.wellFormed(parameters.text("repository"));
        RestorePoint point = RestorePoint.of(parameters);
        Function<Snapshot, Cargo> choice = choice(parameters);
        Renames renames = renames(parameters);
        return once(job -> {
            try (Repository repository = repositories.read(location, job)) {
                job.step("Reading the catalog", 0);
                Snapshot past = point.in(repository);
                return importer.attach(
                        rightsOf(parameters).toRecover(choice.apply(past), past, renames),
                        repository::segment,
                        renames,
                        job);
            }
        });
    }

    private CargoRights rightsOf(Parameters parameters) {
        return new CargoRights(warehouse.catalog().current().snapshot(), parameters.user());
    }

    private static Function<Snapshot, Cargo> choice(Parameters parameters) {
        Optional<String> tablespace = parameters.optionalText("tablespace").map(WrittenNames::one);
        Optional<ObjectName> table = parameters.optionalText("table").map(name -> WrittenNames.qualified(name, SCHEMA));
        Optional<String> partition = parameters.optionalText("partition").map(WrittenNames::one);
        if (tablespace.isPresent() == table.isPresent() || (partition.isPresent() && table.isEmpty())) {
            throw Parameters.invalid("Give a tablespace, a table, or a table and one of its partitions");
        } else if (tablespace.isPresent()) {
            return snapshot -> new TransportSet(snapshot, List.of(tablespace.get())).cargo();
        } else if (partition.isPresent()) {
            return snapshot -> Cargo.ofPartition(snapshot, table.get(), partition.get());
        }
        return snapshot -> Cargo.ofTable(snapshot, table.get());
    }

    private static Renames renames(Parameters parameters) {
        return Renames.parse(parameters.texts("renameTables"), parameters.texts("renameTablespaces"), SCHEMA);
    }

    /** Work that is not done again if its commit landed before a crash. */
    private JobKind.Work once(Function<Job, Summary> work) {
        return job -> committer
                .landed(Committer.keyOf(job))
                .orElseGet(() -> work.apply(job))
                .asResult();
    }

    private Map<String, ?> writing(String location, Job job, Function<BundleWriter, Summary> work) {
        job.step("Waiting for its turn", 0);
        while (!turn.tryAcquire()) {
            job.pause(TURN_PAUSE);
        }
        try (Store store = stores.apply(location)) {
            return work.apply(new BundleWriter(warehouse, store, job)).asResult();
        } finally {
            turn.release();
        }
    }
}
