package dev.granary.bench.flight;

import dev.granary.bench.engine.RestDownload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** The child process of {@link Fetcher}. To each line {@code WAY true|false SQL} it answers {@code nanos rows digest}. */
final class FetchMain {
    private static final long BATCH_ROWS = 65_536;

    /** Counts rows, and sums their hashes if asked, so that their order does not matter. */
    private static final class Tally implements Consumer<VectorSchemaRoot> {
        private final boolean hashing;
        private long rows;
        private long digest;

        Tally(boolean hashing) {
            this.hashing = hashing;
        }

        @Override
        public void accept(VectorSchemaRoot batch) {
            rows += batch.getRowCount();
            for (int row = 0; hashing && row < batch.getRowCount(); row++) {
                long hash = 0;
                for (FieldVector vector : batch.getFieldVectors()) {
                    hash = Long.rotateLeft((hash + Objects.hashCode(vector.getObject(row))) * 0x9E3779B97F4A7C15L, 31);
                }
                digest += hash;
            }
        }
    }

    private interface ReaderUse {
        void accept(ArrowReader reader) throws IOException;
    }

    private FetchMain() {}

    public static void main(String[] arguments) throws Exception {
        BufferAllocator allocator = new RootAllocator();
        String password = System.getenv("GRANARY_PASSWORD");
        Path saved = Path.of(arguments[0] + ".arrows");
        Properties streaming = new Properties();
        streaming.setProperty("jdbc_stream_results", "true");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:" + arguments[0], streaming);
                FlightClient flight = FlightClient.builder(
                                allocator, Location.forGrpcInsecure("127.0.0.1", Integer.parseInt(arguments[1])))
                        .build()) {
            CallOption token = flight.authenticateBasicToken("admin", password).orElseThrow();
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                String[] request = line.split(" ", 3);
                Tally tally = new Tally(Boolean.parseBoolean(request[1]));
                long start = System.nanoTime();
                switch (Fetcher.Way.valueOf(request[0])) {
                    case FLIGHT -> fetch(new FlightSqlClient(flight), token, request[2], tally);
                    case REST ->
                        read(
                                new ArrowStreamReader(
                                        RestDownload.open(
                                                URI.create(arguments[2]),
                                                password,
                                                "application/vnd.apache.arrow.stream",
                                                request[2]),
                                        allocator),
                                tally);
                    case DUCKDB -> export(duckDb, allocator, request[2], reader -> read(reader, tally));
                    case SAVE -> export(duckDb, allocator, request[2], reader -> save(reader, saved));
                    case FLIGHT_INGEST ->
                        tally.rows = ingest(new FlightSqlClient(flight), token, request[2], open(saved, allocator));
                    case DUCKDB_INGEST -> tally.rows = ingest(duckDb, allocator, request[2], open(saved, allocator));
                }
                System.out.println((System.nanoTime() - start) + " " + tally.rows + " " + tally.digest);
            }
        }
    }

    private static void fetch(FlightSqlClient client, CallOption token, String sql, Tally tally) throws Exception {
        try (FlightStream stream = client.getStream(
                client.execute(sql, token).getEndpoints().get(0).getTicket(), token)) {
            while (stream.next()) {
                tally.accept(stream.getRoot());
            }
        }
    }

    /** By reflection, since the peer's driver is on no class path of the build. */
    private static void export(Connection duckDb, BufferAllocator allocator, String sql, ReaderUse use)
            throws Exception {
        try (Statement statement = duckDb.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            use.accept((ArrowReader) result.getClass()
                    .getMethod("arrowExportStream", Object.class, long.class)
                    .invoke(result, allocator, BATCH_ROWS));
        }
    }

    private static void save(ArrowReader reader, Path file) throws IOException {
        try (reader;
                ArrowStreamWriter writer =
                        new ArrowStreamWriter(reader.getVectorSchemaRoot(), null, Files.newOutputStream(file))) {
            while (reader.loadNextBatch()) {
                writer.writeBatch();
            }
        }
    }

    private static ArrowStreamReader open(Path file, BufferAllocator allocator) throws IOException {
        return new ArrowStreamReader(Files.newByteChannel(file), allocator);
    }

    private static long ingest(FlightSqlClient client, CallOption token, String table, ArrowStreamReader rows)
            throws IOException {
        try (rows) {
            return client.executeIngest(
                    rows,
                    new FlightSqlClient.ExecuteIngestOptions(
                            table, TableDefinitionOptions.getDefaultInstance(), null, null, null),
                    token);
        }
    }

    private static long ingest(Connection duckDb, BufferAllocator allocator, String table, ArrowReader rows)
            throws Exception {
        try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
                Statement statement = duckDb.createStatement()) {
            Data.exportArrayStream(allocator, rows, stream);
            duckDb.getClass()
                    .getMethod("registerArrowStream", String.class, Object.class)
                    .invoke(duckDb, "arriving", stream);
            return statement.executeUpdate("INSERT INTO " + table + " FROM arriving");
        }
    }

    private static void read(ArrowReader reader, Tally tally) throws IOException {
        try (reader) {
            while (reader.loadNextBatch()) {
                tally.accept(reader.getVectorSchemaRoot());
            }
        }
    }
}
