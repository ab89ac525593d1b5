package dev.granary.e2e.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.e2e.Apps;
import dev.granary.e2e.Waiting;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.vector.BigIntVector;
import org.junit.jupiter.api.Test;
import sqlline.SqlLine;

/** Large results, cancelling, and what tools ask for. */
abstract class ResultCases extends FlightFixture {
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
}
