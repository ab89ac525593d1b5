package dev.granary.e2e.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.e2e.Waiting;
import io.grpc.Context;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableExistsOption;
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
import org.junit.jupiter.api.Test;

/** Bulk ingestion. */
abstract class IngestCases extends FlightFixture {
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
}
