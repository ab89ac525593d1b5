package dev.granary.e2e.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.model.placement.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.auth2.BearerCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.flight.sql.FlightSqlClient.ExecuteIngestOptions;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableExistsOption;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableNotExistOption;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The server and connections that {@link FlightSqlTest} opens, and ways to use them. */
class FlightFixture {
    static final int PORT = LoopbackPorts.reserve();
    static final String SLOW = "SELECT SUM(SIN(a.n + b.n * c.n)) FROM many a, many b, many c";
    static final List<Field> IDS = List.of(Field.nullable("id", MinorType.BIGINT.getType()));

    static Path folder;
    static ServerProcess server;
    static GranaryClient rest;
    static Connection jdbc;
    static Flight admin;

    static String url() {
        return "jdbc:arrow-flight-sql://localhost:" + PORT + "?tlsRootCerts=" + folder.resolve("tls.crt");
    }

    static Connection connect(String user, String password) throws SQLException {
        return DriverManager.getConnection(url(), user, password);
    }

    static Flight flight() throws IOException {
        return new Flight(PORT, folder.resolve("tls.crt"));
    }

    static CredentialCallOption bearer(String token) {
        return new CredentialCallOption(new BearerCredentialWriter(token));
    }

    static void user(String name) {
        rest.execute(
                "CREATE USER %1$s IDENTIFIED BY %1$s; GRANT CONNECT, RESOURCE, CREATE VIEW TO %1$s".formatted(name));
    }

    static boolean isRunning(String sql) {
        return stored("SELECT sql_text FROM v$session JOIN v$sql USING (sql_id) WHERE status = 'ACTIVE'")
                .contains(sql);
    }

    static void assertFails(FlightStatusCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        FlightRuntimeException.class,
                        failure -> assertThat(failure.status().code())
                                .as(failure.getMessage())
                                .isEqualTo(code));
    }

    static List<String> stored(String sql) {
        return rest.query(sql).rows().stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }

    static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    static int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = jdbc.prepareStatement(sql)) {
            bind(statement, values);
            return statement.executeUpdate();
        }
    }

    static void batch(Connection connection, int... ids) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO batched VALUES (?)")) {
            for (int id : ids) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(ids.length);
        }
    }

    static void bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }

    static List<String> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(sql));
        }
    }

    /** Of the named columns, or else of all. */
    static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (result) {
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 0;
                        i < (columns.length == 0 ? result.getMetaData().getColumnCount() : columns.length);
                        i++) {
                    row.add(columns.length == 0 ? result.getString(i + 1) : result.getString(columns[i]));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }

    static Consumer<VectorSchemaRoot> ids(long... ids) {
        return batch -> {
            for (int row = 0; row < ids.length; row++) {
                ((BigIntVector) batch.getVector(0)).setSafe(row, ids[row]);
            }
            batch.setRowCount(ids.length);
        };
    }

    static Batches withId(Field field, Consumer<VectorSchemaRoot> value) {
        return new Batches(List.of(IDS.get(0), field), List.of(value.andThen(ids(9))));
    }

    static long append(Flight client, String table, Batches batches) throws IOException {
        return ingest(client, table, TableExistsOption.TABLE_EXISTS_OPTION_APPEND, null, batches);
    }

    static long ingest(
            Flight client, String table, TableExistsOption ifExists, Transaction transaction, Batches batches)
            throws IOException {
        TableDefinitionOptions options = TableDefinitionOptions.newBuilder()
                .setIfExists(ifExists)
                .setIfNotExist(TableNotExistOption.TABLE_NOT_EXIST_OPTION_CREATE)
                .build();
        try (batches) {
            return client.sql.executeIngest(
                    batches, new ExecuteIngestOptions(table, options, null, null, null), transaction, client.token);
        }
    }
}
