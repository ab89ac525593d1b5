package dev.granary.bench.all;

import java.time.LocalDate;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that cases read. In their SQL, {@code #} stands for the input's suffix, {@code {n}} for its rows and {@code {seed}} for the seed. */
enum Table {
    FACTS(null, Facts.COLUMNS, Facts.PARTITIONS, """
            SELECT i AS id, DATE '2021-01-01' + CAST(i * 1095 // {n} AS INTEGER) AS sold,
              TIMESTAMP '2021-01-01' + to_seconds(CAST(hash(i, {seed}, 1) % 94000000 AS BIGINT)) AS seen,
              CAST(hash(i, {seed}, 2) % ({n} // 10) AS INTEGER) AS customer, CAST(hash(i, {seed}, 3) % 200 AS INTEGER) AS shop,
              CAST(floor(pow(hash(i, {seed}, 4) % 1000000 / 1e6, 16) * ({n} // 10)) AS INTEGER) AS hot,
              CAST(hash(i, {seed}, 5) % 50 + 1 AS INTEGER) AS quantity,
              CAST(CAST(hash(i, {seed}, 6) % 10000000 AS BIGINT) * 0.01 AS DECIMAL(12,2)) AS amount,
              CASE WHEN hash(i, {seed}, 7) % 20 > 0 THEN CAST(hash(i, {seed}, 8) % 10000 AS DOUBLE) / 8 END AS weight,
              'product ' || (hash(i, {seed}, 9) % 50000) AS product, chr(CAST(65 + hash(i, {seed}, 10) % 5 AS INTEGER)) AS code
            FROM range({n}) r(i)"""),
    CUSTOMERS(null, "id NUMBER(9), name VARCHAR2(40), region NUMBER(2)", "", """
            SELECT CAST(i AS INTEGER) AS id, md5(i || '{seed}') AS name, CAST(hash(i, {seed}, 11) % 25 AS INTEGER) AS region
            FROM range({n} // 10) r(i)"""),
    REFUNDS(null, "fact NUMBER(12), refund NUMBER(8,2)", "", """
            SELECT CAST(hash(i, {seed}, 12) % {n} AS BIGINT) AS fact,
              CAST(CAST(hash(i, {seed}, 13) % 100000 AS BIGINT) * 0.01 AS DECIMAL(8,2)) AS refund
            FROM range({n} // 4) r(i)"""),
    WIDE(
            null,
            eachWideColumn("c%d NUMBER(9)", ", "),
            "",
            "SELECT " + eachWideColumn("CAST(hash(i, {seed}, %1$d) %% (%1$d * %1$d + 2) AS INTEGER) AS c%1$d", ", ")
                    + " FROM range({n} // 20) r(i)"),
    NOTES(null, "id NUMBER(12), body VARCHAR2(4000)", "", """
            SELECT i AS id, string_agg(md5(i || ' {seed} ' || j), ' ' ORDER BY j) AS body
            FROM range({n} // 100) r(i), range(60) s(j) GROUP BY i"""),
    BARE(FACTS, Facts.COLUMNS.replaceAll("NUMBER\\([0-9,]+\\)", "NUMBER"), Facts.PARTITIONS, ""),
    /** One row in a hundred is deleted, all over it. */
    THINNED(FACTS, Facts.COLUMNS, Facts.PARTITIONS, ""),
    /** A partition is exchanged once the table is cached. */
    EXCHANGED(FACTS, Facts.COLUMNS, Facts.PARTITIONS, ""),
    /** For the cases that write. */
    CHANGED(FACTS, Facts.COLUMNS, Facts.PARTITIONS, "");

    /** The definition that several tables share. */
    static final class Facts {
        static final String COLUMNS =
                "id NUMBER(12), sold DATE, seen TIMESTAMP, customer NUMBER(9), shop NUMBER(4), hot NUMBER(9),"
                        + " quantity NUMBER(4), amount NUMBER(12,2), weight BINARY_DOUBLE, product VARCHAR2(20), code VARCHAR2(1)";
        static final String PARTITIONS = IntStream.rangeClosed(1, 12)
                .mapToObj(quarter -> "PARTITION q%d VALUES LESS THAN (DATE '%s')"
                        .formatted(quarter, LocalDate.of(2021, 1, 1).plusMonths(3L * quarter)))
                .collect(Collectors.joining(", ", "PARTITION BY RANGE (sold) (", ")"));

        private Facts() {}
    }

    static final int WIDE_COLUMNS = 200;

    private final @Nullable Table copyOf;
    final String columns;
    final String partitions;
    final String rows;

    Table(@Nullable Table copyOf, String columns, String partitions, String rows) {
        this.copyOf = copyOf;
        this.columns = columns;
        this.partitions = partitions;
        this.rows = rows;
    }

    /** The table whose generated rows it starts with. */
    Table source() {
        return copyOf == null ? this : copyOf;
    }

    String sqlName() {
        return name().toLowerCase(Locale.ROOT) + "#";
    }

    static String eachWideColumn(String format, String separator) {
        return IntStream.range(0, WIDE_COLUMNS).mapToObj(format::formatted).collect(Collectors.joining(separator));
    }
}
