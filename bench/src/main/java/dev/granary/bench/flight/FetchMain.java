package dev.granary.bench.flight;

import dev.granary.bench.engine.RestDownload;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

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

    private FetchMain() {}

    public static void main(String[] arguments) throws Exception {
        BufferAllocator allocator = new RootAllocator();
        String password = System.getenv("GRANARY_PASSWORD");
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
                    case DUCKDB -> export(duckDb, allocator, request[2], tally);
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
    private static void export(Connection duckDb, BufferAllocator allocator, String sql, Tally tally) throws Exception {
        try (Statement statement = duckDb.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            read(
                    (ArrowReader) result.getClass()
                            .getMethod("arrowExportStream", Object.class, long.class)
                            .invoke(result, allocator, BATCH_ROWS),
                    tally);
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
