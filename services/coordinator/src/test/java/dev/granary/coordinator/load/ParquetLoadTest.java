package dev.granary.coordinator.load;

import static dev.granary.coordinator.load.Tables.table;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.type.Datum;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetLoadTest extends WritePathFixture {
    private static Connection writer;

    @BeforeAll
    static void connect() throws SQLException {
        writer = DriverManager.getConnection("jdbc:duckdb:");
    }

    @AfterAll
    static void disconnect() throws SQLException {
        writer.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (-128)::TINYINT                                  | NUMBER(3)     | -128
            4294967295::UINTEGER                             | NUMBER        | 4294967295
            18446744073709551615::UBIGINT                    | NUMBER        | 18446744073709551615
            -1.50::DECIMAL(30,2)                             | NUMBER(2,1)   | -1.5
            0.1::FLOAT                                       | NUMBER        | 0.1
            2e23::DOUBLE                                     | NUMBER        | 200000000000000000000000
            3::DOUBLE                                        | NUMBER(1)     | 3
            0.5::DOUBLE                                      | BINARY_FLOAT  | 0.5
            'nan'::DOUBLE                                    | BINARY_FLOAT  | NaN
            0.1::DECIMAL(2,1)                                | BINARY_DOUBLE | 0.1
            true                                             | NUMBER(1)     | 1
            0                                                | BOOLEAN       | false
            42                                               | VARCHAR2(2)   | 42
            '42'                                             | NUMBER        | 42
            ''                                               | CLOB          | NULL
            NULL                                             | DATE          | NULL
            '\\xC3\\xA9'::BLOB                               | VARCHAR2(2)   | é
            '\\xFF'::BLOB                                    | RAW(1)        | FF
            DATE '1900-01-01'                                | TIMESTAMP(6)  | 1900-01-01
            TIMESTAMP_MS '1960-01-01 00:00:00.25'            | TIMESTAMP(2)  | 1960-01-01T00:00:00.250
            TIMESTAMP_NS '1960-01-01 00:00:00.000001'        | TIMESTAMP(6)  | 1960-01-01T00:00:00.000001
            TIMESTAMPTZ '2024-01-01 10:00:00+02'             | DATE          | 2024-01-01T08:00
            TIME '10:11:12'                                  | CLOB          | 10:11:12
            '00000000-0000-0000-0000-00000000000a'::UUID     | CHAR(36)      | 00000000-0000-0000-0000-00000000000a
            """)
    void convertsWhereExact(String value, String type, String stored) throws Exception {
        assertThat(rows(load(table("V " + type), parquet("SELECT " + value + " AS v"))))
                .containsExactly(stored);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1.25                                             | NUMBER(2,1)   | '1.25' has more digits
            0.1::DOUBLE                                      | BINARY_FLOAT  | '0.1' has more digits
            9007199254740993                                 | BINARY_DOUBLE | '9007199254740993' has more digits
            TIMESTAMP_NS '2024-01-01 00:00:00.000000001'     | TIMESTAMP(6)  | '2024-01-01 00:00:00.000000001' has more digits
            'nan'::DOUBLE                                    | NUMBER        | 'NaN' can be stored only
            '\\xFF'::BLOB                                    | CLOB          | 'FF' is not valid UTF-8
            20240101                                         | DATE          | '20240101' is a number
            DATE '2024-01-01'                                | NUMBER        | '2024-01-01' is a date
            DATE 'infinity'                                  | DATE          | lies outside the years
            TIMESTAMP '-infinity'                            | DATE          | lies outside the years
            """)
    void refusesWhereNot(String value, String type, String reason) throws Exception {
        byte[] file = parquet("SELECT " + value + " AS v");

        assertThat(refusal(() -> load(table("V " + type), file))).contains("f, row 1, column V: ", reason);
    }

    @ParameterizedTest
    @CsvSource({"1, 0001-01-01T00:00:00.000001", "1969, 1969-01-01T00:00:00.000001", "9999, 9999-01-01T00:00:00.000001"
    })
    void int96KeepsEveryYearAndLosesNoNanosecondUnasked(int year, String stored) {
        TableDefinition table = table("V TIMESTAMP(6)");
        LocalDate day = LocalDate.of(year, 1, 1);

        assertThat(rows(load(table, int96(day, 1000)))).containsExactly(stored);
        assertThat(refusal(() -> load(table, int96(day, 999))))
                .contains("f, row 1, column V: '" + day + " 00:00:00.000000999' has more digits");
        assertThat(rows(load(table, int96(day, 999), "round=true"))).containsExactly(stored);
    }

    @Test
    void utcTimesLoseNoNanosecondUnasked() {
        TimeUnit nanos = TimeUnit.NANOS(new NanoSeconds());
        byte[] value = littleEndian(8).putLong(1999).array();
        byte[] instant = handMade(Type.INT64, LogicalType.TIMESTAMP(new TimestampType(true, nanos)), value);
        byte[] time = handMade(Type.INT64, LogicalType.TIME(new TimeType(true, nanos)), value);

        assertThat(refusal(() -> load(table("V TIMESTAMP(6)"), instant))).contains("00.000001999' has more digits");
        assertThat(rows(load(table("V TIMESTAMP(6)"), instant, "round=true")))
                .containsExactly("1970-01-01T00:00:00.000002");
        assertThat(rows(load(table("V CLOB"), time))).containsExactly("00:00:00.000001999");
    }

    @Test
    void namesThatDifferOnlyInCaseAreNotRenamed() throws Exception {
        String made = new String(parquet("SELECT 1 AS twin, 2 AS mate"), ISO_8859_1);
        byte[] file = made.replace("mate", "TWIN").getBytes(ISO_8859_1);

        assertThat(rows(load(table("TWIN NUMBER", "twin NUMBER"), file))).containsExactly("2|1");
        assertThat(refusal(() -> load(table("TWIN NUMBER", "TWIN_1 NUMBER"), file)))
                .contains("column TWIN is named twice");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1]", "{'a': 1}", "MAP {1: 2}"})
    void refusesNestedColumnsByName(String value) throws Exception {
        byte[] file = parquet("SELECT " + value + " AS nest");

        assertThat(refusal(() -> load(table("NEST CLOB"), file))).startsWith("INVALID_FILE f: Column nest");
    }

    @Test
    void matchesNamesAndCountsRowsAcrossBatches() throws Exception {
        byte[] file = parquet("SELECT i / 2 AS half, i FROM range(200000) r(i)");

        assertThat(rows(load(table("I NUMBER", "NOTE CLOB DEFAULT x", "HALF NUMBER(6)"), file, "round=true")))
                .hasSize(200_000)
                .startsWith("0|x|0", "1|x|1")
                .endsWith("199999|x|100000");
        assertThat(refusal(() -> load(table("I NUMBER(5)", "HALF NUMBER"), file)))
                .startsWith("PRECISION_EXCEEDED f, row 100001, column I: '100000'");
        assertThat(refusal(() -> load(table("I NUMBER"), file))).contains("f: 'half' is not a column");
    }

    @Test
    void runsOfNullsAndTextsOfAnyLengthStayInTheirRows() throws Exception {
        byte[] file = parquet("""
                SELECT CASE WHEN i % 29 > i % 3 THEN i END AS n,
                  CASE WHEN i % 1000 <> 7 THEN repeat(i || '', CASE WHEN i % 997 = 0 THEN 5000 ELSE i % 40 END) END AS t
                FROM range(20000) r(i)""");

        assertThat(rows(load(table("N NUMBER", "T CLOB"), file)))
                .isEqualTo(IntStream.range(0, 20_000)
                        .mapToObj(i -> {
                            String text = Integer.toString(i).repeat(i % 997 == 0 ? 5000 : i % 40);
                            return (i % 29 > i % 3 ? Integer.toString(i) : "NULL") + "|"
                                    + (i % 1000 == 7 || text.isEmpty() ? "NULL" : text);
                        })
                        .toList());
    }

    @Test
    void aBadRowIsNamedWhileTheNextBatchIsRead() throws Exception {
        byte[] file = parquet("SELECT CASE WHEN i <> 10000 THEN i END AS n, 'row ' || i AS t FROM range(40000) r(i)");

        assertThat(refusal(() -> load(table("N NUMBER NOT NULL", "T CLOB"), file)))
                .startsWith("NULL_NOT_ALLOWED f, row 10001");
    }

    /** The first rows of a batch are checked while the next is being read, and its last ones mostly after that. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8192, 8193, 30_000})
    void aLoadThatIsCancelledAmongItsRowsLeavesNothing(int atRow) throws Exception {
        byte[] file = parquet("SELECT i AS n, 'row ' || i AS t FROM range(30000) r(i)");
        AtomicInteger seen = new AtomicInteger();
        defaults = column -> new ColumnDefault.PerRow(rows -> {
            if (seen.addAndGet(rows) >= atRow) {
                cancellation.cancel();
            }
            return Collections.nCopies(rows, Datum.of("1"));
        });

        assertThat(refusal(() -> load(table("N NUMBER", "T CLOB", "ID NUMBER DEFAULT 1"), file)))
                .startsWith("CANCELLED");
    }

    @Test
    void refusesDamagedFiles() throws Exception {
        byte[] file = parquet("SELECT i, 'row ' || i AS t FROM range(400000) r(i)");
        byte[] overwritten = file.clone();
        Arrays.fill(overwritten, file.length * 6 / 10, file.length * 9 / 10, (byte) 0xff);
        TableDefinition table = table("I NUMBER", "T CLOB");

        assertThat(refusal(() -> load(table, Arrays.copyOf(file, file.length / 2))))
                .startsWith("INVALID_FILE f: ");
        assertThat(refusal(() -> load(table, overwritten))).startsWith("INVALID_FILE f: ");
    }

    private static byte[] int96(LocalDate day, long nanos) {
        int julianDay = (int) day.getLong(JulianFields.JULIAN_DAY);
        return handMade(
                Type.INT96,
                null,
                littleEndian(12).putLong(nanos).putInt(julianDay).array());
    }

    /** A file of one value, in a type that DuckDB does not write. */
    private static byte[] handMade(Type type, LogicalType logical, byte[] value) {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try {
            file.write("PAR1".getBytes(ISO_8859_1));
            Util.writePageHeader(
                    new PageHeader(PageType.DATA_PAGE, value.length, value.length)
                            .setData_page_header(new DataPageHeader(1, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                    file);
            file.write(value);
            int footerStart = file.size();
            int size = footerStart - 4;
            ColumnChunk chunk = new ColumnChunk(4)
                    .setMeta_data(new ColumnMetaData(
                            type,
                            List.of(Encoding.PLAIN),
                            List.of("v"),
                            CompressionCodec.UNCOMPRESSED,
                            1,
                            size,
                            size,
                            4));
            List<SchemaElement> schema = List.of(
                    new SchemaElement("root").setNum_children(1),
                    new SchemaElement("v")
                            .setType(type)
                            .setLogicalType(logical)
                            .setRepetition_type(FieldRepetitionType.REQUIRED));
            Util.writeFileMetaData(
                    new FileMetaData(1, schema, 1, List.of(new RowGroup(List.of(chunk), size, 1))), file);
            file.write(littleEndian(4).putInt(file.size() - footerStart).array());
            file.write("PAR1".getBytes(ISO_8859_1));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return file.toByteArray();
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] parquet(String query) throws SQLException, IOException {
        Path file = folder.resolve("made.parquet");
        try (Statement statement = writer.createStatement()) {
            statement.execute("COPY (" + query + ") TO '" + file + "' (FORMAT parquet)");
        }
        return Files.readAllBytes(file);
    }
}
