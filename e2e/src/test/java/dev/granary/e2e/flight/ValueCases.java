package dev.granary.e2e.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** Values and parameters on their way in and out. */
abstract class ValueCases extends FlightFixture {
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
}
