package dev.granary.e2e.flight;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** One connection of Arrow's own client. A row is its values with bars between them. */
final class Flight implements AutoCloseable {
    static {
        System.setProperty("arrow.flight.enable_zero_copy_read", "false");
    }

    static final BufferAllocator MEMORY = new RootAllocator();

    final FlightClient client;
    final FlightSqlClient sql;
    CallOption[] token = {};

    Flight(int port, Path authority) throws IOException {
        try (InputStream trusted = Files.newInputStream(authority)) {
            client = FlightClient.builder(MEMORY, Location.forGrpcTls("localhost", port))
                    .trustedCertificates(trusted)
                    .build();
        }
        sql = new FlightSqlClient(client);
    }

    Flight signIn(String user, String password) {
        return with(client.authenticateBasicToken(user, password).orElseThrow());
    }

    Flight with(CallOption... credentials) {
        token = credentials;
        return this;
    }

    long update(String statement) {
        return sql.executeUpdate(statement, token);
    }

    List<String> query(String query) throws Exception {
        return rows(sql.execute(query, token));
    }

    FlightStream open(FlightInfo info) {
        return sql.getStream(info.getEndpoints().get(0).getTicket(), token);
    }

    List<String> rows(FlightInfo info) throws Exception {
        List<String> rows = new ArrayList<>();
        try (FlightStream stream = open(info)) {
            while (stream.next()) {
                VectorSchemaRoot batch = stream.getRoot();
                for (int i = 0; i < batch.getRowCount(); i++) {
                    int row = i;
                    rows.add(batch.getFieldVectors().stream()
                            .map(vector -> String.valueOf(vector.getObject(row)))
                            .collect(Collectors.joining("|")));
                }
            }
        }
        return rows;
    }

    @Override
    public void close() throws InterruptedException {
        client.close();
    }
}
