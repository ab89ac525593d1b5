package dev.granary.catalog;

import dev.granary.catalog.feed.FeedService;
import dev.granary.catalog.lifecycle.LifecycleService;
import dev.granary.catalog.lifecycle.LifecycleSettings;
import dev.granary.catalog.lifecycle.Trimmer;
import dev.granary.catalog.log.CommitLog;
import dev.granary.catalog.store.LoggedRecord;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.View;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.redo.Precondition;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.codec.ModelCodec;
import io.grpc.Channel;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A real catalog behind in-process gRPC, which a test can stop and start at the same address. */
final class RunningCatalog implements AutoCloseable {
    static final Duration RETENTION = Duration.ofMinutes(15);
    static final Duration LEASE_TIME = Duration.ofMinutes(5);

    private final Address address = new Address.InProcess(UUID.randomUUID().toString());
    private final Channels channels = new Channels();
    private ServiceServer server;

    final MeterRegistry meters = new SimpleMeterRegistry();
    final CatalogClient client = new CatalogClient(channel());
    Path folder;
    CommitLog log;
    long nanoTime;
    Duration holdLimit = Duration.ofDays(1);
    boolean coordinatorsOutliveCatalog;
    LifecycleService lifecycle;

    RunningCatalog(Path folder) {
        this.folder = folder;
        start();
    }

    void start() {
        log = new CommitLog(folder);
        lifecycle = new LifecycleService(
                log,
                new LifecycleSettings(RETENTION, LEASE_TIME, holdLimit, coordinatorsOutliveCatalog),
                () -> nanoTime);
        server = ServiceServer.start(
                address,
                List.of(new CatalogService(log, meters), lifecycle, new FeedService(log)),
                ServiceSecret::fromEnvironment);
    }

    void stop() {
        server.close();
        log.close();
    }

    void restart() {
        stop();
        start();
    }

    Channel channel() {
        return channels.to(address.toString());
    }

    void join(String cellId) {
        client.join(new CellInfo(cellId, cellId + ":1"), log.warehouseId(), "folder of " + cellId, "group");
    }

    /** Commits without an idempotency key, each of which changes a view. */
    void commitUnkeyed(int count) {
        for (int i = 0; i < count; i++) {
            String id = UUID.randomUUID().toString();
            client.commit(
                    new Commit(id, "", List.of(), List.of(replaceView("SELECT '" + id + "' x FROM dual")), Map.of()));
        }
    }

    /** Takes a checkpoint of the latest commit, and starts the retention window there. */
    void forgetPast() {
        log.betweenCommits(store -> {
            store.saveCheckpoint(log.shown().scn(), ModelCodec.encode(log.shown()));
            log.startWindowAt(log.shown().scn());
            return true;
        });
    }

    /** Trims as if every commit were old, and returns the SCNs that are left. */
    List<Long> trim() {
        new Trimmer(log).trimBefore(Instant.now().plusSeconds(60));
        return redoScns();
    }

    List<Long> redoScns() {
        return log.betweenCommits(store -> store.redoBetween(0, Long.MAX_VALUE)).stream()
                .map(content -> LoggedRecord.of(content).record().scn())
                .toList();
    }

    void editFile(String sql) throws SQLException {
        try (Connection connection = openFile();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    Connection openFile() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("catalog.db"));
    }

    static Commit commitOf(Change... changes) {
        return new Commit(UUID.randomUUID().toString(), "receipt", List.of(), List.of(changes), Map.of());
    }

    static Change createTable(long id, String name) {
        return new Change.CreateTable(new TableDefinition(
                id,
                1,
                new ObjectName("ADMIN", name),
                List.of(new Column(1, "N", SqlType.NUMBER, false, null)),
                Partitioning.NONE,
                Compression.BASIC,
                FlashCachePolicy.DEFAULT));
    }

    static Change replaceView(String sql) {
        return new ObjectChange.PutObject(
                new View(new ObjectName("ADMIN", "V"), List.of("X"), List.of("X"), sql), true);
    }

    static Commit append(long tableId, String segmentId, String cellId) {
        StoredColumn column = new StoredColumn(
                1,
                "c1",
                PhysicalType.INT32,
                new ColumnStats(Datum.of(1), Datum.of(90), 0, false, DistinctSketch.EMPTY));
        Segment segment = new Segment(segmentId, 10, 100, "crc32c:00", Compression.BASIC, List.of(column));
        return new Commit(
                "append " + segmentId,
                "10 rows",
                List.of(new Precondition.DefinitionIs(tableId, 1)),
                List.of(new Change.AppendSegments(tableId, 0, List.of(segment))),
                Map.of(segmentId, List.of(cellId)));
    }

    @Override
    public void close() {
        channels.close();
        stop();
    }
}
