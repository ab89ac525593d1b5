package dev.granary.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import dev.granary.backup.job.Job;
import dev.granary.catalog.CatalogService;
import dev.granary.catalog.feed.FeedService;
import dev.granary.catalog.lifecycle.LifecycleService;
import dev.granary.catalog.lifecycle.LifecycleSettings;
import dev.granary.catalog.lifecycle.Trimmer;
import dev.granary.catalog.log.CommitLog;
import dev.granary.cell.CellHost;
import dev.granary.cell.CellSettings;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.placement.Arrival;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Commit;
import dev.granary.model.redo.DeleteRows;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.cell.FileBytes;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.job.JobClient;
import io.grpc.ClientInterceptors;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.roaringbitmap.RoaringBitmap;

/** A real catalog, cells and backup service in this process. Its segments hold any bytes, since nothing queries them. */
final class TestWarehouse implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The backup service's settings and environment, from its next start. */
    final Map<String, String> settings = new HashMap<>();
    /** By SCN, the catalog as it was. */
    final NavigableMap<Long, Snapshot> history = new TreeMap<>();
    /** By segment id. */
    final Map<String, ByteString> files = new HashMap<>();

    /** Called before and after each write or deletion in a repository, and before each read. It may throw, or block. */
    volatile Consumer<String> watcher = step -> {};

    /** Whether the backup service is told that this is a standby. */
    volatile boolean standby;

    MeterRegistry meters;
    JobClient client;

    private final Path data;
    private final Channels channels = new Channels();
    private final CommitLog log;
    private final ServiceServer catalog;
    private final CellHost cells;
    private final Warehouse warehouse;
    private BackupService service;
    private ServiceServer server;

    /** Its repositories may lie anywhere beside its data folder. */
    TestWarehouse(Path data, int cellCount, String... namesAndValues) {
        this.data = data;
        settings.put("granary.backup.locations", data.getParent().toString());
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        data.resolve("catalog").toFile().mkdirs();
        log = new CommitLog(data.resolve("catalog"));
        LifecycleSettings times =
                LifecycleSettings.orDefaults(Optional.empty(), Optional.empty(), Optional.empty(), false);
        catalog = ServiceServer.inProcess(
                new CatalogService(log, new SimpleMeterRegistry()),
                new LifecycleService(log, times, System::nanoTime),
                new FeedService(log));
        cells = CellHost.start(
                CellSettings.inProcess(data, cellCount),
                new CatalogClient(channels.to(catalog.address())),
                new SimpleMeterRegistry());
        warehouse = new Warehouse(channels.to(catalog.address()), channels);
        if (scn() == 0) {
            commit(Map.of(), new Change.PutUser(new User("ADMIN", "hash")));
        }
        startService();
    }

    private void startService() {
        meters = new SimpleMeterRegistry();
        service = new BackupService(
                BackupSettings.of(data.resolve("jobs"), name -> Optional.ofNullable(settings.get(name)), settings),
                ClientInterceptors.intercept(channels.to(catalog.address()), new RoleMask(() -> standby)),
                channels,
                meters,
                store -> new WatchedStore(store, step -> watcher.accept(step)));
        server = ServiceServer.inProcess(service.jobs());
        client = new JobClient(() -> channels.to(server.address()));
    }

    void restartService() {
        server.close();
        service.close();
        watcher = step -> {};
        startService();
    }

    /** One round of the archiver, which otherwise does not run. */
    void archive() {
        service.archiver().catchUp();
    }

    /** Runs a job to its end, and returns its result or throws its failure. */
    JsonNode run(String kind, Object... namesAndValues) {
        return finish(UUID.randomUUID().toString(), kind, namesAndValues);
    }

    JsonNode finish(String name, String kind, Object... namesAndValues) {
        JsonNode status;
        do {
            status = start(name, Duration.ofSeconds(1), kind, namesAndValues);
        } while (status.path("state").asText().equals("RUNNING"));
        if (status.has("failure")) {
            throw new GranaryException(
                    ErrorCode.valueOf(status.at("/failure/code").asText()),
                    status.at("/failure/message").asText());
        }
        return status.get("result");
    }

    JsonNode start(String name, Duration wait, String kind, Object... namesAndValues) {
        ObjectNode request = JSON.createObjectNode().put("kind", kind);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            request.put(namesAndValues[i].toString(), namesAndValues[i + 1].toString());
        }
        return json(client.start(name, request.toString().getBytes(UTF_8), "ADMIN", wait));
    }

    JsonNode list(Object repository) {
        return json(client.listBackups(repository.toString()));
    }

    static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Snapshot snapshot() {
        return log.state().snapshot();
    }

    long scn() {
        return snapshot().scn();
    }

    /** Moves the retention window to the present, or only as far as holds allow. */
    void forgetPast(boolean despiteHolds) {
        long held = log.betweenCommits(store -> store.lifecycle().heldScn());
        log.startWindowAt(despiteHolds ? scn() : Math.min(held, scn()));
    }

    void trimRedo() {
        forgetPast(true);
        log.betweenCommits(store -> {
            store.saveCheckpoint(scn(), ModelCodec.encode(snapshot()));
            return true;
        });
        new Trimmer(log).trimBefore(Instant.now().plusSeconds(60));
    }

    void createTable(long id) {
        commit(
                Map.of(),
                new Change.CreateTable(new TableDefinition(
                        id,
                        1,
                        new ObjectName("ADMIN", "T" + id),
                        List.of(new Column(1, "N", SqlType.NUMBER, false, null)),
                        Partitioning.NONE,
                        Compression.BASIC,
                        FlashCachePolicy.DEFAULT)));
    }

    Segment append(long table, String content) {
        return append(table, ByteString.copyFromUtf8(content));
    }

    Segment append(long table, ByteString content) {
        Segment segment = segment(content, 10);
        commit(write(segment), new Change.AppendSegments(table, 0, List.of(segment)));
        return segment;
    }

    /** Merges all of a table's segments into one. */
    void compact(long table) {
        List<Segment> old = snapshot().table(table).segments();
        if (!old.isEmpty()) {
            Segment merged = segment(
                    ByteString.copyFromUtf8("merged at " + scn()),
                    old.stream().mapToLong(Segment::liveRows).sum());
            commit(
                    write(merged),
                    new Change.ReplaceSegments(
                            table, 0, old.stream().map(Segment::id).toList(), List.of(merged)));
        }
    }

    void deleteRow(long table) {
        snapshot().table(table).segments().stream().findFirst().ifPresent(segment -> {
            RoaringBitmap next = RoaringBitmap.bitmapOf((int) segment.deleted().count());
            commit(Map.of(), new DeleteRows(table, 0, Map.of(segment.id(), DeletionVector.uncommitted(next))));
        });
    }

    void truncate(long table) {
        commit(Map.of(), new Change.TruncateTable(table));
    }

    void commit(Map<String, List<String>> locations, Change change) {
        warehouse.catalog().commit(new Commit(UUID.randomUUID().toString(), "", List.of(), List.of(change), locations));
        history.put(scn(), snapshot());
    }

    /** What the cells hold for a segment. */
    ByteString fileOf(Segment segment) {
        ByteString.Output bytes = ByteString.newOutput();
        warehouse.read(segment, file -> copy(file, bytes), new Job());
        return bytes.toByteString();
    }

    static void copy(FileBytes file, OutputStream out) {
        try {
            file.writeTo(out);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Segment segment(ByteString content, long rows) {
        CRC32C sum = new CRC32C();
        sum.update(content.toByteArray());
        String id = UUID.randomUUID().toString().replace("-", "");
        files.put(id, content);
        ColumnStats stats = new ColumnStats(Datum.of(1), Datum.of(9), 0, false, DistinctSketch.EMPTY);
        return new Segment(
                id,
                rows,
                content.size(),
                "crc32c:" + HexFormat.of().toHexDigits((int) sum.getValue()),
                Compression.BASIC,
                List.of(new StoredColumn(1, "c1", PhysicalType.INT32, stats)));
    }

    private Map<String, List<String>> write(Segment segment) {
        return warehouse.write(
                List.of(new Arrival(segment, scn(), false)), any -> files.get(segment.id())::writeTo, new Job());
    }

    @Override
    public void close() {
        server.close();
        service.close();
        warehouse.close();
        cells.close();
        catalog.close();
        channels.close();
        log.close();
    }
}
