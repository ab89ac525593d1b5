package dev.granary.catalog.log;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.protobuf.ByteString;
import dev.granary.catalog.lock.LockTable;
import dev.granary.catalog.store.CatalogStore;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.catalog.store.PlacedSegment;
import dev.granary.catalog.store.PlacementStore;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.Role;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.Roster;
import dev.granary.model.placement.WarehouseState;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.CatalogPosition;
import dev.granary.protocol.wire.CatchUpReply;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A warehouse's records and placement, on disk and in memory. Each change is made durable, and only then visible. */
public final class CommitLog implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(CommitLog.class.getName());

    private final CatalogStore store;
    private final String warehouseId;
    private final ExecutorService checkpointer = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "granary-checkpoint");
        thread.setDaemon(true);
        return thread;
    });

    private final Multiset<String> beingCopied = HashMultiset.create();
    private final LockTable locks = new LockTable(System::nanoTime);
    private final LocalSite site;
    private final Commits commits;
    private volatile String databaseId;
    private volatile Head head;
    private Consumer<Set<String>> placingListener = segmentIds -> {};
    private volatile LongSupplier sharedScn = () -> 0;
    private boolean lastWriteFailed;
    private boolean replacing;
    private boolean checkpointing;

    /** Opens or creates the log in a folder that exists, and that no other process uses. */
    public CommitLog(Path folder) {
        store = new CatalogStore(folder);
        try {
            warehouseId = store.warehouseId();
            databaseId = store.databaseId();
            WarehouseState logged = store.load();
            site = new LocalSite(folder, logged.snapshot().scn());
            long shown = dueScn(store.lifecycle().oldestScn(), logged.snapshot().scn());
            head = Head.of(
                    logged,
                    shown == logged.snapshot().scn()
                            ? logged.snapshot()
                            : store.snapshotAt(shown).get());
        } catch (RuntimeException failure) {
            store.close();
            throw failure;
        }
        commits = new Commits(this);
    }

    public String warehouseId() {
        return warehouseId;
    }

    public long setAsideCount() {
        return store.replacement().setAsideCount();
    }

    public String databaseId() {
        return databaseId;
    }

    public synchronized void setDatabaseId(String id) {
        store.setDatabaseId(id);
        databaseId = id;
    }

    public LockTable locks() {
        return locks;
    }

    public LocalSite site() {
        return site;
    }

    public Commits commits() {
        return commits;
    }

    /** With every record that is on disk. */
    public WarehouseState state() {
        Head now = head;
        return new WarehouseState(now.tip(), now.state().placement());
    }

    /** Changes whenever the history may have been replaced, after which an SCN may mean another commit. */
    public String runId() {
        return head.position().getRunId();
    }

    /** The last commit that every other site is known to have. Later ones may yet have to be set aside, and so stay whole. */
    public long sharedScn() {
        return site.state().others().isEmpty() ? Long.MAX_VALUE : sharedScn.getAsLong();
    }

    public void learnSharedScnFrom(LongSupplier source) {
        sharedScn = source;
    }

    /** What statements read. */
    public Snapshot shown() {
        return head.state().snapshot();
    }

    public synchronized boolean isReadable() {
        try {
            return store.warehouseId().equals(warehouseId);
        } catch (GranaryException unreadable) {
            return false;
        }
    }

    public CatchUpReply since(CatalogPosition reader) {
        return head.since(reader).setWarehouseId(warehouseId).build();
    }

    /** Makes a record durable, and visible if that is due. The caller has checked it, and holds this lock. */
    void append(LoggedRecord logged, Instant time, Snapshot next, List<PlacedSegment> placed, boolean show) {
        Map<String, List<String>> locations = PlacementStore.locationsOf(placed);
        Placement added = Placement.EMPTY.withLocations(locations);
        List<String> retired = head.tip().retiredBy(logged.record().changes());
        boolean atOnce = show && shown().scn() == head.tip().scn();
        placingListener.accept(locations.keySet());
        write(() -> {
            store.append(logged, time, placed, retired);
            return (atOnce ? head.advance(next, logged.encoded(), added) : head.place(added)).withTip(next);
        });
        if (store.isCheckpointDue() && !checkpointing && !checkpointer.isShutdown()) {
            checkpointing = true;
            checkpointer.execute(this::checkpoint);
        }
    }

    /** Shows the records that have been confirmed, or whose apply delay has passed. */
    public synchronized void showWhatIsDue() {
        reloadAfterFailure();
        Snapshot tip = head.tip();
        if (shown().scn() == tip.scn()) {
            return;
        }
        boolean confirmed = site.get(own -> own.isConfirmed(tip.epoch(), tip.scn()));
        Role role = site.state().role();
        long due = confirmed || role == Role.STANDBY || role == Role.PROMOTING ? dueScn(shown().scn(), tip.scn()) : 0;
        while (shown().scn() < due) {
            for (ByteString record : store.redoBetween(shown().scn(), due)) {
                Snapshot next = shown().scn() + 1 == tip.scn()
                        ? tip
                        : shown().apply(LoggedRecord.of(record).record());
                write(() -> head.advance(next, record, Placement.EMPTY));
            }
        }
    }

    private long dueScn(long shownScn, long lastScn) {
        Duration delay = site.state().applyDelay();
        return delay.isZero()
                ? lastScn
                : store.lifecycle()
                                .firstAfter(Instant.now().minus(delay), shownScn)
                                .orElse(lastScn + 1)
                        - 1;
    }

    /** Runs a write that replaces the contents and the history, and starts readers afresh. The caller holds this lock. */
    void replace(Set<String> placedSegmentIds, Runnable save) {
        placingListener.accept(placedSegmentIds);
        replacing = true;
        write(() -> {
            save.run();
            return reloaded();
        });
    }

    void requireLive(Map<String, List<String>> uploads, long round) {
        if (!uploads.isEmpty() && round < store.lifecycle().oldestRound()) {
            throw new GranaryException(
                    ErrorCode.UPLOAD_EXPIRED,
                    "The coordinator was out of touch with the catalog for too long, so the transaction's rows may have"
                            + " been deleted. Nothing was committed; write them again");
        }
    }

    /** Waits until a condition on the log holds, or the time is up. */
    public synchronized void await(BooleanSupplier condition, Duration patience) {
        Waits.until(this, condition, patience);
    }

    public synchronized Member join(CellInfo cell, String cellsWarehouseId, String folderId, String failureGroup) {
        reloadAfterFailure();
        if (!cellsWarehouseId.equals(warehouseId)) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cell %s holds data of warehouse %s, but the catalog is %s. Start the catalog on the folder that belongs with this cell"
                            .formatted(
                                    cell.id(),
                                    cellsWarehouseId,
                                    state().snapshot().scn() == 0 ? "empty" : "that of warehouse " + warehouseId));
        }
        boolean sameFolder = store.folderOf(cell.id()).orElse(folderId).equals(folderId);
        Member member = Membership.admit(cell, failureGroup, sameFolder, state().placement());
        Roster roster = state().placement().with(member).roster();
        place(Placement.EMPTY.withRoster(roster), () -> store.placement().join(roster, cell.id(), folderId));
        return member;
    }

    /** Replaces the roster by what a function makes of the placement, with no commit in between. */
    public synchronized void changeRoster(Function<Placement, Roster> change) {
        reloadAfterFailure();
        Roster roster = change.apply(state().placement());
        if (!roster.equals(state().placement().roster())) {
            place(Placement.EMPTY.withRoster(roster), () -> store.placement().save(roster));
        }
    }

    /** Records that a segment now lies on other cells, unless it or the roster has changed since the move was planned. */
    public synchronized boolean move(PlacedSegment segment, List<String> cellIds, Roster roster) {
        reloadAfterFailure();
        Placement placement = state().placement();
        if (!placement.roster().equals(roster)
                || !segment.cellIds().equals(placement.locations().get(segment.id()))) {
            return false;
        }
        place(
                Placement.EMPTY.withLocations(Map.of(segment.id(), cellIds)),
                () -> store.placement().move(segment.on(cellIds)));
        return true;
    }

    /** The next segments after an id, in the order of their ids. */
    public synchronized List<PlacedSegment> segmentsAfter(String id, int limit) {
        return store.placement().page(id, limit);
    }

    private void place(Placement update, Runnable save) {
        write(() -> {
            save.run();
            return head.place(update);
        });
    }

    /** Runs work during which neither the state nor the store changes. */
    public synchronized <T> T betweenCommits(Function<CatalogStore, T> work) {
        reloadAfterFailure();
        return work.apply(store);
    }

    /** Has the listener told, between commits, of the segments that are about to gain a location. */
    public synchronized void beforePlacing(Consumer<Set<String>> listener) {
        placingListener = listener;
    }

    /** Runs work that copies a segment and then may {@link #move} it. Meanwhile none of its files is garbage. */
    public boolean whileCopying(String segmentId, BooleanSupplier work) {
        synchronized (this) {
            beingCopied.add(segmentId);
            placingListener.accept(Set.of(segmentId));
        }
        try {
            return work.getAsBoolean();
        } finally {
            synchronized (this) {
                beingCopied.remove(segmentId);
            }
        }
    }

    /** Whether the placement names this copy, or is about to. */
    public synchronized boolean needsCopy(String segmentId, String cellId) {
        return beingCopied.contains(segmentId)
                || state().placement()
                        .locations()
                        .getOrDefault(segmentId, List.of())
                        .contains(cellId);
    }

    /** Moves the start of the retention window forward, and drops the locations that only earlier SCNs need. */
    public synchronized void startWindowAt(long scn) {
        reloadAfterFailure();
        if (scn > store.lifecycle().oldestScn()) {
            forget(() -> {
                List<String> forgotten = store.lifecycle().retiredUpTo(scn);
                store.lifecycle().startWindowAt(scn);
                return forgotten;
            });
        }
    }

    /** Runs a write that takes segments out of the placement, and returns their ids. */
    public synchronized void forget(Supplier<List<String>> save) {
        write(() -> {
            List<String> forgotten = save.get();
            return forgotten.isEmpty() ? head : head.forget(forgotten);
        });
    }

    private void write(Supplier<Head> storeAndAdvance) {
        try {
            head = storeAndAdvance.get();
            notifyAll();
            lastWriteFailed = false;
        } catch (RuntimeException | Error failure) {
            lastWriteFailed = true;
            throw failure;
        }
    }

    /** A write that failed may have reached the file all the same, and the file decides. */
    private void reloadAfterFailure() {
        if (lastWriteFailed) {
            write(this::reloaded);
            site.change(own -> own.logEndsAt(head.tip().scn()));
            showWhatIsDue();
        }
    }

    private Head reloaded() {
        WarehouseState logged = store.load();
        Head reloaded = Head.of(logged, replacing ? logged.snapshot() : shown());
        replacing = false;
        return reloaded;
    }

    private void checkpoint() {
        try {
            Head from = head;
            Snapshot snapshot = from.tip();
            ByteString encoded = ModelCodec.encode(snapshot);
            synchronized (this) {
                if (!checkpointer.isShutdown() && head.isOfRun(from)) {
                    store.saveCheckpoint(snapshot.scn(), encoded);
                }
            }
        } catch (RuntimeException failure) {
            LOG.log(Level.WARNING, "Could not write a checkpoint; the next start will replay more redo", failure);
        } finally {
            synchronized (this) {
                checkpointing = false;
            }
        }
    }

    @Override
    public synchronized void close() {
        checkpointer.shutdown();
        store.close();
    }
}
