package dev.granary.e2e.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.Authorities;
import dev.granary.client.GranaryClient;
import dev.granary.client.ServerProcess;
import dev.granary.e2e.Apps;
import dev.granary.e2e.Certificates;
import dev.granary.e2e.Waiting;
import dev.granary.model.placement.LoopbackPorts;
import io.grpc.Context;
import io.restassured.RestAssured;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.auth2.BasicAuthCredentialWriter;
import org.apache.arrow.flight.auth2.BearerCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.FlightSqlClient.ExecuteIngestOptions;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableExistsOption;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableNotExistOption;
import org.apache.arrow.flight.sql.util.TableRef;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import sqlline.SqlLine;

/** Flight SQL over TLS, through the stock JDBC driver, Arrow's own client and SQLLine. REST says what was really stored. */
@Timeout(90)
class FlightSqlTest {
    private static final int PORT = LoopbackPorts.reserve();
    private static final String SLOW = "SELECT SUM(SIN(a.n + b.n * c.n)) FROM many a, many b, many c";
    private static final List<Field> IDS = List.of(Field.nullable("id", MinorType.BIGINT.getType()));

    @TempDir
    private static Path folder;

    private static ServerProcess server;
    private static GranaryClient rest;
    private static Connection jdbc;
    private static Flight admin;

    @BeforeAll
    static void start() throws Exception {
        Certificates.issue(folder, "EC");
        server = Apps.server(folder.resolve("data"))
                .environment("GRANARY_CLIENT_CERTIFICATES", folder.toString())
                .flightPort(PORT)
                .start();
        rest = new GranaryClient(server.url(), "admin", Apps.PASSWORD, Authorities.read(folder.resolve("tls.crt")));
        rest.execute("CREATE TABLE many AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 5000");
        jdbc = connect("admin", Apps.PASSWORD);
        admin = flight().signIn("admin", Apps.PASSWORD);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable open : new AutoCloseable[] {jdbc, admin, rest, server}) {
            if (open != null) {
                open.close();
            }
        }
    }

    @Test
    void everyTypeKeepsItsValue() throws Exception {
        rest.execute("""
                CREATE TABLE kinds (i NUMBER(9), w INTEGER, m NUMBER(12,2), x NUMBER(38,10), n NUMBER, f BINARY_FLOAT, g BINARY_DOUBLE,
                  c CHAR(3), v VARCHAR2(20), l CLOB, d DATE, t TIMESTAMP, b BOOLEAN, r RAW(4), o BLOB)""");
        List<Object> values = List.of(
                -999_999_999,
                9_007_199_254_740_991L,
                new BigDecimal("9999999999.99"),
                new BigDecimal("1234567890123456789012345678.0123456789"),
                new BigDecimal("0.1"),
                1.1f,
                1e-300,
                "a",
                "Grüße 🌾",
                "it's",
                Timestamp.valueOf("1969-12-31 23:59:58"),
                Timestamp.valueOf("2024-02-29 01:02:03.456"),
                true,
                new byte[] {0, -1},
                new byte[] {7});
        try (PreparedStatement insert =
                jdbc.prepareStatement("INSERT INTO kinds VALUES (?" + ", ?".repeat(values.size() - 1) + ")")) {
            for (boolean given : List.of(true, false)) {
                for (int i = 0; i < values.size(); i++) {
                    insert.setObject(i + 1, given ? values.get(i) : null);
                }
                assertThat(insert.executeUpdate()).isEqualTo(1);
            }
        }
        assertThat(stored("SELECT * FROM kinds WHERE i < 0"))
                .containsExactly(
                        "-999999999|9007199254740991|9999999999.99|1234567890123456789012345678.0123456789|0.1|1.1|1.0E-300|a  |Grüße 🌾|it's"
                                + "|1969-12-31T23:59:58|2024-02-29T01:02:03.456|true|00FF|07");
        try (Statement statement = jdbc.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM kinds ORDER BY i")) {
            assertThat(rows.next()).isTrue();
            List<Object> expected = new ArrayList<>(values);
            expected.set(0, -999_999_999L);
            expected.set(1, new BigDecimal("9007199254740991"));
            // JDBC's FLOAT is a double.
            expected.set(5, (double) 1.1f);
            expected.set(7, "a  ");
            for (int i = 0; i < expected.size(); i++) {
                if (expected.get(i) instanceof Timestamp time) {
                    // As the manual says: the driver shifts a Timestamp by the offset of the JVM's zone.
                    assertThat(rows.getObject(i + 1, LocalDateTime.class)).isEqualTo(time.toLocalDateTime());
                    assertThat(rows.getString(i + 1)).isEqualTo(time.toString());
                } else {
                    assertThat(rows.getObject(i + 1))
                            .as(rows.getMetaData().getColumnName(i + 1))
                            .isEqualTo(expected.get(i));
                }
            }
            assertThat(rows.next()).isTrue();
            for (int i = 0; i < expected.size(); i++) {
                assertThat(rows.getObject(i + 1)).isNull();
            }
        }
        assertThat(update(
                        "UPDATE kinds SET b = ?, r = ? WHERE b = ? AND r = ? AND d = ? AND c = ? AND x = ?",
                        false,
                        new byte[] {1},
                        true,
                        values.get(13),
                        values.get(10),
                        "a  ",
                        values.get(3)))
                .isEqualTo(1);
        assertThat(stored("SELECT b, r FROM kinds WHERE i < 0")).containsExactly("false|01");
        assertThat(admin.query("SELECT f FROM kinds WHERE i < 0")).containsExactly("1.1");
        assertThat(admin.query(
                        "SELECT TIMESTAMP '0001-01-01 00:00:00.000001', DATE '9999-12-31', 1 / 8, NULL FROM dual"))
                .singleElement()
                .asString()
                .matches("0001-01-01T00:00:00.000001\\|9999-12-31T00:00\\|0.1250*\\|null");
        String computed =
                "SELECT INTERVAL '1-2' YEAR TO MONTH, INTERVAL '3 04:05:06.7' DAY TO SECOND, TIMESTAMP '2024-01-02 03:04:05 +02:00' FROM dual";
        assertThat(query(jdbc, computed)).isEqualTo(stored(computed));
    }

    @Test
    void aBareNumberKeepsItsDigitsInEverySegment() throws Exception {
        rest.execute(
                "CREATE TABLE bare (n NUMBER); INSERT INTO bare VALUES (12345678901234567890); COMMIT; INSERT INTO bare VALUES (0.000000123456789)");
        assertThat(query(jdbc, "SELECT n FROM bare ORDER BY n").stream().map(BigDecimal::new))
                .usingElementComparator(BigDecimal::compareTo)
                .containsExactly(new BigDecimal("0.000000123456789"), new BigDecimal("12345678901234567890"));
    }

    @Test
    void aParameterThatMayNotBeExactIsRefused() throws Exception {
        rest.execute("CREATE TABLE exact (n NUMBER, id NUMBER(18), d DATE)");
        for (String column : List.of("n", "id")) {
            assertThatThrownBy(() -> update("INSERT INTO exact (" + column + ") VALUES (?)", 100_000_000_000_000_001L))
                    .hasStackTraceContaining("TO_NUMBER(?)");
        }
        assertThatThrownBy(() -> update("INSERT INTO exact (n) VALUES (?)", new BigDecimal("0.12345678901234567891")))
                .hasStackTraceContaining("TO_NUMBER(?)");
        assertThatThrownBy(() -> update("INSERT INTO exact (d) VALUES (?)", Date.valueOf("2024-01-02")))
                .hasStackTraceContaining("not yet supported");
        update("INSERT INTO exact (n, id) VALUES (TO_NUMBER(?), ?)", "100000000000000001", new BigDecimal("1.5"));
        assertThat(stored("SELECT n, id FROM exact")).containsExactly("100000000000000001|2");
    }

    @Test
    void aFlightClientsParametersKeepTheirOwnTypes() throws Exception {
        FlightSqlClient.PreparedStatement query =
                admin.sql.prepare("SELECT TO_CHAR(n + ?), TO_CHAR(n + ?) FROM many WHERE n = 1", admin.token);
        try (VectorSchemaRoot values = VectorSchemaRoot.create(
                new Schema(List.of(IDS.get(0), Field.nullable("x", new ArrowType.Decimal(21, 20, 128)))),
                Flight.MEMORY)) {
            ((DecimalVector) values.getVector(1)).setSafe(0, new BigDecimal("1.10000000000000000001"));
            ids(Long.MAX_VALUE).accept(values);
            query.setParameters(values);
            assertThat(admin.rows(query.execute(admin.token)))
                    .containsExactly("9223372036854775808|2.10000000000000000001");
            query.close(admin.token);
        }
    }

    @Test
    void aPreparedQueryRunsAgainWithOtherValues() throws Exception {
        try (PreparedStatement query = jdbc.prepareStatement(
                "SELECT n, ? || n label FROM many WHERE n BETWEEN ? AND ? + 1 AND n NOT IN (?, 0) AND DATE '2020-01-01' + n > ? ORDER BY n FETCH FIRST ? ROWS ONLY")) {
            assertThat(query.getParameterMetaData().getParameterCount()).isEqualTo(6);
            assertThat(query.getMetaData().getColumnLabel(2)).isEqualTo("LABEL");
            bind(query, "a", 1.5, 4, 3, Timestamp.valueOf("2020-01-01 00:00:00"), 2);
            assertThat(rows(query.executeQuery())).containsExactly("2|a2", "4|a4");
            bind(query, "b", 1, 10, 3, Timestamp.valueOf("2020-01-10 12:00:00"), 9);
            assertThat(rows(query.executeQuery())).containsExactly("10|b10", "11|b11");
        }
        try (PreparedStatement query =
                jdbc.prepareStatement("SELECT ?, CAST(? AS NUMBER), EXTRACT(YEAR FROM ?) FROM dual WHERE ?")) {
            bind(query, "text", 2.5, Timestamp.valueOf("2020-01-10 12:00:00"), true);
            assertThat(rows(query.executeQuery())).containsExactly("text|2.5|2020");
        }
        try (PreparedStatement query = jdbc.prepareStatement(
                "SELECT n FROM FORECAST((SELECT n, n v FROM many WHERE DATE '2020-01-01' + n < ?) ORDER BY n MEASURES v HORIZON 1)")) {
            bind(query, Timestamp.valueOf("2020-01-10 12:00:00"));
            assertThat(rows(query.executeQuery())).containsExactly("10");
        }
    }

    @Test
    void updatesCountTheirRowsAndRunOnce() throws Exception {
        try (Statement statement = jdbc.createStatement()) {
            assertThat(statement.execute("CREATE TABLE counted (id NUMBER(5), n NUMBER(7,2))"))
                    .isFalse();
            assertThat(statement.executeUpdate("INSERT INTO counted SELECT n, 0 FROM many WHERE n <= 10;"))
                    .isEqualTo(10);
            assertThatThrownBy(() -> statement.execute("DELETE FROM counted; DELETE FROM counted"))
                    .hasStackTraceContaining("one statement");
        }
        assertThat(update("UPDATE counted SET n = n + ? WHERE id > ?", 0.25, 6)).isEqualTo(4);
        assertThat(update("MERGE INTO counted USING dual ON (id = ?) WHEN MATCHED THEN UPDATE SET n = ?", 1, 5))
                .isEqualTo(1);
        assertThat(update("DELETE FROM counted WHERE id = ?", 10)).isEqualTo(1);
        try (PreparedStatement insert = jdbc.prepareStatement("INSERT INTO counted VALUES (?, 100)")) {
            bind(insert, 11);
            insert.execute();
        }
        assertThat(stored("SELECT COUNT(*), SUM(n) FROM counted")).containsExactly("10|105.75");
    }

    @Test
    void aBatchIsAllOrNothingEvenInATransaction() throws Exception {
        rest.execute("CREATE TABLE batched (id NUMBER(3) PRIMARY KEY)");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            batch(own, 1, 2);
            assertThatThrownBy(() -> batch(own, 3, 1)).hasStackTraceContaining("ORA-00001");
            execute(own, "SET TRANSACTION READ WRITE");
            batch(own, 4, 5);
            assertThatThrownBy(() -> batch(own, 6, 1000)).hasStackTraceContaining("ORA-01438");
            execute(own, "COMMIT");
        }
        assertThat(stored("SELECT id FROM batched ORDER BY id")).containsExactly("1", "2", "4", "5");
    }

    @Test
    void anEmptyBatchDoesNotRunTheLastOneAgain() throws Exception {
        rest.execute("CREATE TABLE flushed (id NUMBER(3))");
        try (Connection own = connect("admin", Apps.PASSWORD);
                PreparedStatement insert = own.prepareStatement("INSERT INTO flushed VALUES (?)")) {
            for (String end : List.of("ROLLBACK", "COMMIT")) {
                execute(own, "SET TRANSACTION READ WRITE");
                for (int id : List.of(1, 2)) {
                    insert.setInt(1, id);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).containsExactly(2);
                execute(own, end);
            }
            assertThatThrownBy(insert::executeBatch).hasStackTraceContaining("has just run the same batch");
            insert.setInt(1, 3);
            assertThat(insert.executeUpdate() + insert.executeUpdate()).isEqualTo(2);
        }
        assertThat(stored("SELECT id FROM flushed ORDER BY id")).containsExactly("1", "2", "3", "3");
    }

    /** As when a proxy carries them. */
    @Test
    void twoSignInsOverOneConnectionShareNoTransaction() throws Exception {
        rest.execute("CREATE TABLE proxied (id NUMBER(3))");
        try (Flight shared = flight()) {
            CallOption[] first = shared.signIn("admin", Apps.PASSWORD).token;
            CallOption[] second = shared.signIn("admin", Apps.PASSWORD).token;
            shared.with(first).update("SET TRANSACTION READ WRITE");
            shared.with(first).update("INSERT INTO proxied VALUES (1)");
            shared.with(second).update("INSERT INTO proxied VALUES (2)");
            shared.with(first).update("ROLLBACK");
        }
        assertThat(stored("SELECT id FROM proxied")).containsExactly("2");
    }

    @Test
    void statementsThatWereLeftOpenMakeWayForNewOnes() throws Exception {
        String large = "SELECT /* " + "x".repeat(2_000_000) + " */ 1 FROM dual";
        for (int i = 0; i < 20; i++) {
            FlightSqlClient.PreparedStatement leftOpen = admin.sql.prepare(large, admin.token);
            assertThat(admin.rows(leftOpen.execute(admin.token))).containsExactly("1");
        }
    }

    @Test
    void jdbcHasTransactionsThroughSql() throws Exception {
        rest.execute("CREATE TABLE ledger (id NUMBER(3))");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            assertThat(own.getMetaData().supportsTransactions()).isFalse();
            execute(own, "SET TRANSACTION READ WRITE", "INSERT INTO ledger VALUES (1)");
            assertThat(query(own, "SELECT id FROM ledger")).containsExactly("1");
            assertThat(query(jdbc, "SELECT id FROM ledger")).isEmpty();
            execute(
                    own,
                    "ROLLBACK",
                    "SET TRANSACTION READ WRITE",
                    "INSERT INTO ledger VALUES (2)",
                    "SAVEPOINT s",
                    "INSERT INTO ledger VALUES (3)",
                    "ROLLBACK TO s");
            assertThat(stored("SELECT id FROM ledger")).isEmpty();
            execute(own, "COMMIT", "INSERT INTO ledger VALUES (4)");
            // The manual warns of this: the driver tells the server nothing.
            own.setAutoCommit(false);
            execute(own, "INSERT INTO ledger VALUES (5)");
            own.rollback();
            execute(own, "SET TRANSACTION READ WRITE", "DELETE FROM ledger");
        }
        // It waits for the lock of the connection that left.
        assertThat(update("UPDATE ledger SET id = id * 10")).isEqualTo(3);
        assertThat(stored("SELECT id FROM ledger ORDER BY id")).containsExactly("20", "40", "50");
    }

    @Test
    void flightTransactionsCommitOrRollBack() throws Exception {
        rest.execute("CREATE TABLE pending (id NUMBER(3))");
        Transaction kept = admin.sql.beginTransaction(admin.token);
        Transaction undone = admin.sql.beginTransaction(admin.token);
        admin.sql.executeUpdate("INSERT INTO pending VALUES (1)", kept, admin.token);
        admin.sql.executeUpdate("INSERT INTO pending VALUES (2)", undone, admin.token);
        assertThat(admin.rows(admin.sql.execute("SELECT id FROM pending", kept, admin.token)))
                .containsExactly("1");
        assertThat(admin.query("SELECT id FROM pending")).isEmpty();
        admin.sql.rollback(undone, admin.token);
        admin.sql.commit(kept, admin.token);
        assertFails(FlightStatusCode.NOT_FOUND, () -> admin.sql.commit(undone, admin.token));
        assertThat(stored("SELECT id FROM pending")).containsExactly("1");
    }

    @Test
    void aClientThatReconnectsLearnsThatItsTransactionIsGone() throws Exception {
        rest.execute("CREATE TABLE dropped (id NUMBER(3)); INSERT INTO dropped VALUES (1)");
        try (Flight second = flight()) {
            try (Flight first = flight().signIn("admin", Apps.PASSWORD)) {
                first.update("SET TRANSACTION READ WRITE");
                first.update("UPDATE dropped SET id = 2");
                second.with(first.token);
            }
            rest.execute("UPDATE dropped SET id = id + 10");
            assertFails(FlightStatusCode.NOT_FOUND, () -> second.update("INSERT INTO dropped VALUES (3)"));
            assertFails(FlightStatusCode.NOT_FOUND, () -> second.update("COMMIT"));
            assertThat(second.query("SELECT id FROM dropped")).containsExactly("11");

            second.with(new CredentialCallOption(new BasicAuthCredentialWriter("admin", Apps.PASSWORD)));
            assertThatThrownBy(() -> second.update("SET TRANSACTION READ WRITE"))
                    .hasMessageContaining("use BeginTransaction");
        }
    }

    @Test
    void settingsAndSequencesLastForTheConnection() throws Exception {
        rest.execute("CREATE SEQUENCE tickets START WITH 7");
        try (Connection own = connect("admin", Apps.PASSWORD)) {
            execute(own, "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY/MM'");
            assertThat(query(own, "SELECT tickets.NEXTVAL FROM dual")).containsExactly("7");
            String sql = "SELECT TO_CHAR(DATE '2024-03-01') FROM dual";
            assertThat(query(own, sql)).containsExactly("2024/03").isNotEqualTo(query(jdbc, sql));
            assertThat(query(own, "SELECT tickets.CURRVAL FROM dual")).containsExactly("7");
        }
    }

    @Test
    void aLargeResultArrivesWholeOrWithItsError() throws Exception {
        String sql = "SELECT CAST(%s AS NUMBER(12)) FROM many a, many b WHERE b.n <= 400";
        long sum = 0;
        try (FlightStream stream = admin.open(admin.sql.execute(sql.formatted("a.n"), admin.token))) {
            while (stream.next()) {
                BigIntVector numbers = (BigIntVector) stream.getRoot().getVector(0);
                for (int row = 0; row < stream.getRoot().getRowCount(); row++) {
                    sum += numbers.get(row);
                }
            }
        }
        assertThat(sum).isEqualTo(400L * 5000 * 5001 / 2);
        assertThatThrownBy(() -> query(jdbc, sql.formatted("1 / (a.n + b.n - 5400)")))
                .hasStackTraceContaining("ORA-01476");
        assertThatThrownBy(() -> query(jdbc, "SELECT nothing\nFROM many"))
                .hasStackTraceContaining("(ORA-00904) at line 1, column 8");
        assertThat(query(jdbc, "EXPLAIN PLAN FOR SELECT * FROM many")).anyMatch(line -> line.contains("MANY"));
        assertThat(query(jdbc, "DESCRIBE many")).singleElement().asString().contains("NUMBER");
    }

    @Test
    void cancellingEndsTheStatementOnTheServer() throws Exception {
        FlightInfo info = admin.sql.execute(SLOW, admin.token);
        try (FlightStream stream = admin.open(info)) {
            Waiting.await(() -> isRunning(SLOW));
            admin.sql.cancelFlightInfo(new CancelFlightInfoRequest(info), admin.token);
            assertFails(FlightStatusCode.CANCELLED, stream::next);
        }
        Waiting.await(() -> !isRunning(SLOW));

        try (Statement statement = jdbc.createStatement()) {
            CompletableFuture<Void> running = CompletableFuture.runAsync(() ->
                    assertThatThrownBy(() -> rows(statement.executeQuery(SLOW))).isInstanceOf(SQLException.class));
            Waiting.await(() -> isRunning(SLOW));
            statement.cancel();
            running.get();
            Waiting.await(() -> !isRunning(SLOW));
        }

        String unread = "SELECT a.n FROM many a, many b, many c";
        try (FlightStream stream = admin.open(admin.sql.execute(unread, admin.token))) {
            assertThat(stream.next() && isRunning(unread)).isTrue();
            stream.cancel("enough", null);
        }
        Waiting.await(() -> !isRunning(unread));
    }

    @Test
    void ingestMakesATableAndKeepsEveryValue() throws Exception {
        List<Field> fields = List.of(
                Field.nullable("small", MinorType.SMALLINT.getType()),
                Field.nullable("huge", MinorType.UINT8.getType()),
                Field.nullable("price", new ArrowType.Decimal(10, 3, 128)),
                Field.nullable("real", MinorType.FLOAT8.getType()),
                Field.nullable("Mixed Case", MinorType.VARCHAR.getType()),
                Field.nullable("large", MinorType.LARGEVARCHAR.getType()),
                Field.nullable("born", MinorType.DATEDAY.getType()),
                Field.nullable("zoned", new ArrowType.Timestamp(TimeUnit.MILLISECOND, "Asia/Tokyo")),
                Field.nullable("fine", MinorType.TIMESTAMPNANO.getType()),
                Field.nullable("flag", MinorType.BIT.getType()),
                Field.nullable("bytes", MinorType.VARBINARY.getType()));
        Consumer<VectorSchemaRoot> values = batch -> {
            ((SmallIntVector) batch.getVector(0)).setSafe(0, -32_768);
            ((UInt8Vector) batch.getVector(1)).setSafe(0, -1L);
            ((DecimalVector) batch.getVector(2)).setSafe(0, new BigDecimal("-1234567.891"));
            ((Float8Vector) batch.getVector(3)).setSafe(0, 0.1);
            ((VarCharVector) batch.getVector(4)).setSafe(0, "Grüße".getBytes(UTF_8));
            ((VarCharVector) batch.getVector(4)).setSafe(1, new byte[0]);
            ((LargeVarCharVector) batch.getVector(5)).setSafe(0, "long".getBytes(UTF_8));
            ((DateDayVector) batch.getVector(6)).setSafe(0, -1);
            ((TimeStampVector) batch.getVector(7)).setSafe(0, -1);
            ((TimeStampVector) batch.getVector(8)).setSafe(0, 1_000_002_000);
            ((BitVector) batch.getVector(9)).setSafe(0, 1);
            ((VarBinaryVector) batch.getVector(10)).setSafe(0, new byte[] {0, -1});
            batch.setRowCount(2);
        };
        double before = rest.metric("granary_rows_loaded_total");
        assertThat(ingest(
                        admin,
                        "made",
                        TableExistsOption.TABLE_EXISTS_OPTION_FAIL,
                        null,
                        new Batches(fields, List.of(values, values))))
                .isEqualTo(4);
        assertThat(rest.metric("granary_rows_loaded_total")).isEqualTo(before + 4);
        String full =
                "-32768|18446744073709551615|-1234567.891|0.1|Grüße|long|1969-12-31T00:00:00|1969-12-31T23:59:59.999|1970-01-01T00:00:01.000002|true|00FF";
        String empty = "null" + "|null".repeat(10);
        assertThat(stored("SELECT * FROM made ORDER BY small, \"Mixed Case\""))
                .containsExactly(full, full, empty, empty);
        assertFails(
                FlightStatusCode.ALREADY_EXISTS,
                () -> ingest(
                        admin,
                        "made",
                        TableExistsOption.TABLE_EXISTS_OPTION_FAIL,
                        null,
                        new Batches(fields, List.of(values))));
        assertThatThrownBy(() -> ingest(
                        admin,
                        "made",
                        TableExistsOption.TABLE_EXISTS_OPTION_REPLACE,
                        null,
                        new Batches(fields, List.of(values))))
                .hasMessageContaining("NOT_SUPPORTED");
    }

    @Test
    void ingestIsAllOrNothing() throws Exception {
        rest.execute("CREATE TABLE fed (id NUMBER(3) PRIMARY KEY, note VARCHAR2(5) DEFAULT 'none', born DATE)");
        assertThat(append(admin, "fed", new Batches(IDS, List.of(ids(1, 2), ids(), ids(3)))))
                .isEqualTo(3);
        assertThatThrownBy(() -> append(admin, "fed", new Batches(IDS, List.of(ids(4), ids(1000)))))
                .hasMessageContaining("ORA-01438");
        assertThatThrownBy(() -> append(admin, "fed", new Batches(IDS, List.of(ids(4), ids(1)))))
                .hasMessageContaining("ORA-00001");
        assertFails(
                FlightStatusCode.INVALID_ARGUMENT,
                () -> append(
                        admin,
                        "fed",
                        withId(
                                Field.nullable("note", MinorType.VARCHAR.getType()),
                                batch -> ((VarCharVector) batch.getVector(1)).setSafe(0, new byte[] {-1, -2}))));
        assertFails(
                FlightStatusCode.INVALID_ARGUMENT,
                () -> append(
                        admin,
                        "fed",
                        withId(
                                Field.nullable("born", MinorType.DATEDAY.getType()),
                                batch -> ((DateDayVector) batch.getVector(1)).setSafe(0, Integer.MAX_VALUE))));
        assertFails(
                FlightStatusCode.INVALID_ARGUMENT,
                () -> append(
                        admin,
                        "fed",
                        withId(
                                Field.nullable("born", MinorType.TIMESTAMPMICRO.getType()),
                                batch -> ((TimeStampVector) batch.getVector(1)).setSafe(0, Long.MAX_VALUE))));
        assertFails(
                FlightStatusCode.INVALID_ARGUMENT,
                () -> append(admin, "fed", withId(Field.nullable("other", MinorType.BIT.getType()), batch -> {})));
        assertFails(
                FlightStatusCode.INVALID_ARGUMENT,
                () -> append(admin, "fed", withId(Field.nullable("born", MinorType.TIMESEC.getType()), batch -> {})));

        Transaction undone = admin.sql.beginTransaction(admin.token);
        assertThat(ingest(
                        admin,
                        "fed",
                        TableExistsOption.TABLE_EXISTS_OPTION_APPEND,
                        undone,
                        new Batches(IDS, List.of(ids(5)))))
                .isEqualTo(1);
        assertThatThrownBy(() -> ingest(
                        admin,
                        "unmade",
                        TableExistsOption.TABLE_EXISTS_OPTION_APPEND,
                        undone,
                        new Batches(IDS, List.of(ids(5)))))
                .hasMessageContaining("would commit");
        admin.sql.rollback(undone, admin.token);

        Context.CancellableContext call = Context.current().withCancellation();
        String active = "SELECT COUNT(*) FROM v$session WHERE status = 'ACTIVE'";
        Consumer<VectorSchemaRoot> breakOff = batch -> {
            Waiting.await(() -> stored(active).equals(List.of("2")));
            call.cancel(null);
            ids(7).accept(batch);
        };
        assertThatThrownBy(() -> call.call(() -> append(admin, "fed", new Batches(IDS, List.of(ids(6), breakOff)))))
                .isInstanceOf(FlightRuntimeException.class);
        Waiting.await(() -> stored(active).equals(List.of("1")));
        assertThat(stored("SELECT id, note FROM fed ORDER BY id")).containsExactly("1|none", "2|none", "3|none");
    }

    @Test
    void toolsBrowseWhatTheUserMaySee() throws Exception {
        user("shop");
        try (Connection own = connect("shop", "shop")) {
            execute(
                    own,
                    "CREATE TABLE parent (a NUMBER(4), b VARCHAR2(7 CHAR), price NUMBER(10,2), n NUMBER, i INTEGER, t TIMESTAMP(3), r RAW(4), CONSTRAINT pk PRIMARY KEY (b, a))",
                    "CREATE TABLE child_1 (x VARCHAR2(7), y NUMBER(4), CONSTRAINT fk FOREIGN KEY (x, y) REFERENCES parent (b, a))",
                    "CREATE VIEW childs1 AS SELECT y, SYSTIMESTAMP now, INTERVAL '1' DAY span FROM child_1");
            DatabaseMetaData about = own.getMetaData();
            assertThat(about.getDatabaseProductName()).isEqualTo("Granary");
            assertThat(rows(about.getCatalogs())).isEmpty();
            assertThat(rows(about.getSchemas(null, "SH%"), "TABLE_SCHEM")).containsExactly("SHOP");
            assertThat(rows(about.getTableTypes())).contains("TABLE", "VIEW");
            assertThat(rows(about.getTables(null, null, "%", new String[] {"TABLE"}), "TABLE_SCHEM", "TABLE_NAME"))
                    .contains("SHOP|CHILD_1", "SHOP|PARENT")
                    .doesNotContain("ADMIN|MANY", "SHOP|CHILDS1");
            assertThat(rows(about.getTables(null, "SHOP", "CHILD_1", null), "TABLE_NAME", "TABLE_TYPE"))
                    .containsExactlyInAnyOrder("CHILDS1|VIEW", "CHILD_1|TABLE");
            assertThat(rows(about.getTables(null, "SHOP", "CHILD\\_1", null), "TABLE_NAME"))
                    .containsExactly("CHILD_1");
            assertThat(rows(about.getColumns(null, "SHOP", "PARENT", "%"), "COLUMN_NAME", "TYPE_NAME", "IS_NULLABLE"))
                    .containsExactly(
                            "A|NUMBER(4)|NO",
                            "B|VARCHAR2(7 CHAR)|NO",
                            "PRICE|NUMBER(10,2)|YES",
                            "N|NUMBER|YES",
                            "I|NUMBER(38)|YES",
                            "T|TIMESTAMP(3)|YES",
                            "R|RAW(4)|YES");
            assertThat(rows(about.getColumns(null, null, null, null), "TABLE_NAME", "COLUMN_NAME"))
                    .contains("CHILDS1|NOW", "CHILDS1|SPAN")
                    .doesNotContain("MANY|N");
            assertThat(rows(about.getPrimaryKeys(null, "SHOP", "PARENT"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"))
                    .containsExactlyInAnyOrder("B|1|PK", "A|2|PK");
            for (ResultSet keys : List.of(
                    about.getImportedKeys(null, "SHOP", "CHILD_1"),
                    about.getExportedKeys(null, "SHOP", "PARENT"),
                    about.getCrossReference(null, "SHOP", "PARENT", null, "SHOP", "CHILD_1"))) {
                assertThat(rows(keys, "PKCOLUMN_NAME", "FKCOLUMN_NAME", "FK_NAME"))
                        .containsExactly("B|X|FK", "A|Y|FK");
            }
            assertThat(rows(about.getImportedKeys(null, "SHOP", "PARENT"))).isEmpty();
            List<String> unanswered = new ArrayList<>();
            for (Method question : DatabaseMetaData.class.getMethods()) {
                try {
                    if (question.getParameterCount() == 0 && question.invoke(about) instanceof ResultSet answer) {
                        answer.close();
                    }
                } catch (ReflectiveOperationException failure) {
                    unanswered.add(question.getName() + ": " + failure.getCause());
                }
            }
            assertThat(unanswered).isEmpty();
        }
        assertThat(admin.rows(admin.sql.getXdbcTypeInfo(admin.token)))
                .hasSize(11)
                .anyMatch(row -> row.startsWith("VARCHAR2|12|32767|'|'|[\"length\"]|"));
        assertThat(admin.rows(admin.sql.getXdbcTypeInfo(3, admin.token)))
                .singleElement()
                .asString()
                .startsWith("NUMBER|3|38|");
    }

    @Test
    void sqlLineRunsStatementsAndListsTables() throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        SqlLine tool = new SqlLine();
        tool.setOutputStream(out);
        tool.setErrorStream(out);
        String[] arguments = {
            "-u",
            url(),
            "-n",
            "admin",
            "-p",
            Apps.PASSWORD,
            "--outputformat=csv",
            "--isolation=TRANSACTION_NONE",
            "--historyfile=" + folder.resolve("history"),
            "-e",
            "CREATE TABLE typed AS SELECT 1.25 price FROM dual",
            "-e",
            "SELECT price * 2 twice FROM typed",
            "-e",
            "!tables",
            "-e",
            "!columns TYPED"
        };
        assertThat(tool.begin(arguments, InputStream.nullInputStream(), false))
                .as("%s", out)
                .isEqualTo(SqlLine.Status.OK);
        assertThat(out.toString(UTF_8)).contains("'TWICE'", "'2.5", "'ADMIN','TYPED','TABLE'", "'TYPED','PRICE'");
    }

    @Test
    void noCallPassesWithoutCredentialsOrTls() throws Exception {
        assertThatThrownBy(() -> connect("nobody", "wrong"))
                .hasStackTraceContaining("The user name or password is wrong");
        assertThatThrownBy(() -> DriverManager.getConnection(
                        "jdbc:arrow-flight-sql://localhost:" + PORT + "?useEncryption=false", "admin", Apps.PASSWORD))
                .isInstanceOf(SQLException.class);
        FlightInfo waiting = admin.sql.execute("SELECT 1 FROM dual", admin.token);
        try (Flight stranger = flight()) {
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> stranger.update("DROP TABLE many"));
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> stranger.rows(waiting));
            assertFails(
                    FlightStatusCode.UNAUTHENTICATED,
                    () -> stranger.sql.getPrimaryKeys(TableRef.of(null, null, "MANY")));
            assertFails(
                    FlightStatusCode.UNAUTHENTICATED,
                    () -> stranger.with(bearer("flight_invented")).query("SELECT 1 FROM dual"));
        }
    }

    @Test
    void privilegesPoliciesAndMasksHoldAndAreAudited() throws Exception {
        user("ann");
        rest.execute("""
                CREATE TABLE cards (who VARCHAR2(9), card VARCHAR2(9), id NUMBER(3)); INSERT INTO cards VALUES ('ANN', '12345678', 1), ('BOB', '87654321', 2);
                CREATE POLICY own ON cards USING (who = USER); CREATE MASK tail ON cards (card) AS '*' || SUBSTR(card, -2)""");
        try (Connection ann = connect("ann", "ann");
                Flight flight = flight().signIn("ann", "ann")) {
            assertThatThrownBy(() -> ann.prepareStatement("SELECT * FROM admin.cards"))
                    .hasStackTraceContaining("ORA-00942");
            rest.execute("GRANT SELECT ON cards TO ann");
            assertFails(FlightStatusCode.UNAUTHORIZED, () -> flight.update("DELETE FROM admin.cards"));
            assertFails(
                    FlightStatusCode.UNAUTHORIZED,
                    () -> flight.sql.executeIngest(
                            new Batches(IDS, List.of(ids(1))),
                            new ExecuteIngestOptions(
                                    "cards", TableDefinitionOptions.getDefaultInstance(), null, "admin", null),
                            flight.token));
            try (PreparedStatement query = ann.prepareStatement("SELECT who, card FROM admin.cards")) {
                assertThat(rows(query.executeQuery())).containsExactly("ANN|*78");
                FlightInfo ticket = flight.sql.execute("SELECT * FROM admin.cards", flight.token);
                rest.execute("REVOKE SELECT ON cards FROM ann");
                assertThatThrownBy(() -> rows(query.executeQuery())).hasStackTraceContaining("ORA-00942");
                assertFails(FlightStatusCode.NOT_FOUND, () -> flight.rows(ticket));
            }
            assertThatThrownBy(() -> ann.prepareStatement("SELECT * FROM admin.many"))
                    .hasStackTraceContaining("ORA-00942");
        }
        List<String> expected =
                List.of("LOGON|null|0", "SELECT|MANY|942", "SELECT|CARDS|0", "DELETE|CARDS|1031", "LOAD|CARDS|1031");
        Waiting.await(() -> stored(
                        "SELECT action_name, object_name, return_code FROM unified_audit_trail WHERE dbusername = 'ANN' AND userhost = '127.0.0.1'")
                .containsAll(expected));
    }

    @Test
    void tokensEndWithTheirPasswordAndALockedAccountIsOut() throws Exception {
        user("eve");
        String token = RestAssured.given()
                .relaxedHTTPSValidation()
                .auth()
                .preemptive()
                .basic("eve", "eve")
                .put(server.url() + "/v1/api-tokens/bi")
                .path("token");
        try (Connection byToken = DriverManager.getConnection(url() + "&token=" + token);
                Flight eve = flight().signIn("eve", "eve")) {
            assertThat(query(byToken, "SELECT USER FROM dual")).containsExactly("EVE");
            rest.execute("ALTER USER eve ACCOUNT LOCK");
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> eve.query("SELECT 1 FROM dual"));
            assertThatThrownBy(() -> {
                        try (Connection late = connect("eve", "eve")) {
                            query(late, "SELECT 1 FROM dual");
                        }
                    })
                    .hasStackTraceContaining("ACCOUNT_LOCKED");
            rest.execute("ALTER USER eve ACCOUNT UNLOCK; ALTER USER eve IDENTIFIED BY other");
            assertThatThrownBy(() -> query(byToken, "SELECT 1 FROM dual")).hasStackTraceContaining("NOT_AUTHENTICATED");
            CallOption[] old = eve.token;
            assertThat(eve.signIn("eve", "other").query("SELECT USER FROM dual"))
                    .containsExactly("EVE");
            assertFails(FlightStatusCode.UNAUTHENTICATED, () -> eve.with(old).query("SELECT 1 FROM dual"));
        }
    }

    @Test
    void ticketsHandlesAndTransactionsAreTheirUsersOwn() throws Exception {
        user("bob");
        FlightInfo ticket = admin.sql.execute("SELECT USER FROM dual", admin.token);
        Transaction transaction = admin.sql.beginTransaction(admin.token);
        FlightSqlClient.PreparedStatement prepared = admin.sql.prepare("SELECT USER FROM dual", admin.token);
        try (Flight bob = flight().signIn("bob", "bob")) {
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.rows(ticket));
            assertFails(
                    FlightStatusCode.NOT_FOUND,
                    () -> bob.sql.cancelFlightInfo(new CancelFlightInfoRequest(ticket), bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> prepared.execute(bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.sql.executeUpdate("COMMIT", transaction, bob.token));
            assertFails(FlightStatusCode.NOT_FOUND, () -> bob.sql.rollback(transaction, bob.token));
        }
        assertThat(admin.rows(ticket))
                .isEqualTo(admin.rows(prepared.execute(admin.token)))
                .containsExactly("ADMIN");
        assertFails(FlightStatusCode.NOT_FOUND, () -> admin.rows(ticket));
        admin.sql.commit(transaction, admin.token);
        prepared.close(admin.token);
    }

    private static String url() {
        return "jdbc:arrow-flight-sql://localhost:" + PORT + "?tlsRootCerts=" + folder.resolve("tls.crt");
    }

    private static Connection connect(String user, String password) throws SQLException {
        return DriverManager.getConnection(url(), user, password);
    }

    private static Flight flight() throws IOException {
        return new Flight(PORT, folder.resolve("tls.crt"));
    }

    private static CredentialCallOption bearer(String token) {
        return new CredentialCallOption(new BearerCredentialWriter(token));
    }

    private static void user(String name) {
        rest.execute(
                "CREATE USER %1$s IDENTIFIED BY %1$s; GRANT CONNECT, RESOURCE, CREATE VIEW TO %1$s".formatted(name));
    }

    private static boolean isRunning(String sql) {
        return stored("SELECT sql_text FROM v$session JOIN v$sql USING (sql_id) WHERE status = 'ACTIVE'")
                .contains(sql);
    }

    private static void assertFails(FlightStatusCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        FlightRuntimeException.class,
                        failure -> assertThat(failure.status().code())
                                .as(failure.getMessage())
                                .isEqualTo(code));
    }

    private static List<String> stored(String sql) {
        return rest.query(sql).rows().stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining("|")))
                .toList();
    }

    private static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    private static int update(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = jdbc.prepareStatement(sql)) {
            bind(statement, values);
            return statement.executeUpdate();
        }
    }

    private static void batch(Connection connection, int... ids) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO batched VALUES (?)")) {
            for (int id : ids) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(ids.length);
        }
    }

    private static void bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
    }

    private static List<String> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return rows(statement.executeQuery(sql));
        }
    }

    /** Of the named columns, or else of all. */
    private static List<String> rows(ResultSet result, String... columns) throws SQLException {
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

    private static Consumer<VectorSchemaRoot> ids(long... ids) {
        return batch -> {
            for (int row = 0; row < ids.length; row++) {
                ((BigIntVector) batch.getVector(0)).setSafe(row, ids[row]);
            }
            batch.setRowCount(ids.length);
        };
    }

    private static Batches withId(Field field, Consumer<VectorSchemaRoot> value) {
        return new Batches(List.of(IDS.get(0), field), List.of(value.andThen(ids(9))));
    }

    private static long append(Flight client, String table, Batches batches) throws IOException {
        return ingest(client, table, TableExistsOption.TABLE_EXISTS_OPTION_APPEND, null, batches);
    }

    private static long ingest(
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
