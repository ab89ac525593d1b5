package dev.granary.backup.save;

import com.google.common.collect.Lists;
import dev.granary.backup.Warehouse;
import dev.granary.backup.job.Job;
import dev.granary.backup.job.JobKind;
import dev.granary.backup.job.Parameters;
import dev.granary.backup.repository.Backup;
import dev.granary.backup.repository.Chains;
import dev.granary.backup.repository.Lease;
import dev.granary.backup.repository.Repositories;
import dev.granary.backup.repository.Repository;
import dev.granary.backup.store.Store;
import dev.granary.backup.store.Stores;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.segment.Segment;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One run of deleting the backups that retention does not keep, and the files that nothing else needs. */
public final class Prune {
    private static final int DELETIONS_PER_CHECK = 64;

    private final Warehouse warehouse;
    private final Repository repository;
    private final Retention retention;
    private final Job job;
    private final Instant now = Instant.now();
    /** By key, the pieces of redo that have been read, each with the keys of its segments. */
    private final Map<String, List<String>> named = new ConcurrentHashMap<>();

    Prune(Warehouse warehouse, Repository repository, Retention retention, Job job) {
        this.warehouse = warehouse;
        this.repository = repository;
        this.retention = retention;
        this.job = job;
    }

    public static JobKind kind(Warehouse warehouse, Repositories repositories) {
        return parameters -> {
            String location = Stores.wellFormed(parameters.text("repository"));
            Retention retention = Retention.of(parameters)
                    .orElseThrow(() -> Parameters.invalid("Say what to keep: a number of backups, a window, or both"));
            return job -> {
                try (Repository repository =
                        repositories.own(location, warehouse.feed().extent().getDatabaseId())) {
                    return new Prune(warehouse, repository, retention, job).run();
                }
            };
        };
    }

    Map<String, ?> run() {
        // Reading a long chain takes time, so most of it is read while the archiver can still work.
        try (Lease ignored = repository.share(job)) {
            redoNeededBy(keptBackups(), new Chains(repository));
        }
        try (Lease lease = repository.monopolize(job)) {
            Map<String, List<Store.Entry>> files = new LinkedHashMap<>();
            Repository.FOLDERS.forEach(folder -> files.put(folder, repository.list(folder)));
            WarehouseState state = warehouse.catalog().current();
            Chains chains = new Chains(repository);
            OwnHistory.requireNotSucceeded(repository, chains, state.snapshot().epoch());
            List<Backup> kept = keptBackups();
            Set<String> needed = neededBy(kept, chains);

            job.step("Deleting", 0);
            long removed = 0;
            long freed = 0;
            // Each folder's deletions are durable before the files that it named go.
            for (Map.Entry<String, List<Store.Entry>> folder : files.entrySet()) {
                List<Store.Entry> unneeded = folder.getValue().stream()
                        .filter(file -> !needed.contains(file.key()) && !isStillPlaced(file, state.placement()))
                        .toList();
                delete(folder.getKey(), unneeded, lease);
                removed += folder.getKey().equals(Repository.BACKUPS) ? unneeded.size() : 0;
                freed += unneeded.stream().mapToLong(Store.Entry::bytes).sum();
            }
            for (String folder : Repository.FOLDERS) {
                lease.require();
                repository.store().deleteDrafts(folder);
            }
            return Map.of("keptBackups", kept.size(), "removedBackups", removed, "freedBytes", freed);
        }
    }

    /** Newest first. Whatever the rule, a backup of this warehouse's own history stays if there is one. */
    private List<Backup> keptBackups() {
        List<Backup> all = Lists.reverse(repository.backupNumbers()).stream()
                .map(repository::backup)
                .toList();
        OwnHistory history = new OwnHistory(warehouse.feed());
        return Stream.concat(
                        retention.kept(all, now).stream(),
                        all.stream().filter(backup -> history.leadsThrough(backup.point())).findFirst().stream())
                .distinct()
                .toList();
    }

    private Set<String> neededBy(List<Backup> kept, Chains chains) {
        Set<String> needed = redoNeededBy(kept, chains);
        for (Backup backup : kept) {
            job.cancellation().throwIfCancelled();
            List<Segment> segments = Backups.segmentsOf(repository.snapshot(backup));
            if (backup.equals(kept.get(0))) {
                requirePresent(segments);
            }
            needed.add(Repository.backupKey(backup.number()));
            needed.add(Repository.snapshotKey(backup.snapshot()));
            segments.forEach(segment -> needed.add(Repository.segmentKey(segment)));
        }
        return needed;
    }

    /** While the newest backup is broken, an older one may be the only good one. */
    private void requirePresent(List<Segment> segments) {
        Map<String, Long> sizes = repository.segmentSizes();
        for (Segment segment : segments) {
            String key = Repository.segmentKey(segment);
            if (!repository.fits(segment, sizes.get(key))) {
                throw repository.damaged(key, "is missing or cut, so nothing was pruned; take a new backup first");
            }
        }
    }

    private Set<String> redoNeededBy(List<Backup> kept, Chains chains) {
        job.step("Finding what is needed", 0);
        Map<Long, Set<Long>> pieces = new HashMap<>();
        for (Backup backup : kept) {
            chains.of(backup)
                    .ifPresent(chain -> pieces.computeIfAbsent(chain, any -> new HashSet<>())
                            .addAll(chains.startsFrom(chain, backup)));
        }
        Set<String> needed = ConcurrentHashMap.newKeySet();
        pieces.forEach((chain, starts) -> job.forEach(starts, start -> {
            String key = Repository.pieceKey(chain, start);
            List<String> segments = named.get(key);
            if (segments == null) {
                segments = chains.piece(chain, start).segments().stream()
                        .map(Repository::segmentKey)
                        .toList();
                named.put(key, segments);
            }
            needed.add(key);
            needed.addAll(segments);
        }));
        return needed;
    }

    /**
     * A later backup can need only segments that the warehouse still has. Sparing them lets one that was cut off resume,
     * and makes a deletion harmless even if this job stalls past its lease.
     */
    private static boolean isStillPlaced(Store.Entry file, Placement placement) {
        return file.key().startsWith(Repository.SEGMENTS)
                && placement
                        .locations()
                        .containsKey(file.name().substring(0, file.name().indexOf('-')));
    }

    /** Redo goes oldest first, so that a crash leaves no hole in a chain. */
    private void delete(String folder, List<Store.Entry> files, Lease lease) {
        for (List<Store.Entry> batch : Lists.partition(files, DELETIONS_PER_CHECK)) {
            job.cancellation().throwIfCancelled();
            lease.require();
            if (folder.equals(Repository.SEGMENTS)) {
                job.forEach(batch, this::delete);
            } else {
                batch.forEach(this::delete);
            }
        }
        repository.store().sync(folder);
    }

    private void delete(Store.Entry file) {
        repository.store().delete(file.key());
        job.advance(file.bytes());
    }
}
