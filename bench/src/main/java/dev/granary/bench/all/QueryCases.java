package dev.granary.bench.all;

import java.util.List;

/** Queries with small answers, through REST. Each {@code ?} takes a number below 100, drawn for the round. */
final class QueryCases {
    private static final String SCAN =
            "SELECT COUNT(weight), SUM(quantity), SUM(amount), MAX(customer) FROM %s WHERE shop <> ?";
    private static final String FEW_GROUPS =
            "SELECT code, COUNT(*), SUM(amount * quantity), AVG(amount) FROM %s WHERE shop <> ? GROUP BY code";
    private static final String MANY_GROUPS =
            "SELECT COUNT(*), MAX(s), SUM(n * n) FROM (SELECT %s, SUM(amount) s, COUNT(*) n FROM %s WHERE shop <> ? GROUP BY %1$s)";
    private static final String JOIN =
            "SELECT region, COUNT(*), SUM(amount) FROM %s f JOIN customers# c ON c.id = f.%s WHERE shop <> ? GROUP BY region";
    private static final String ANALYTIC =
            "SELECT MAX(x), SUM(x * quantity) FROM (SELECT quantity, %s x FROM facts# WHERE shop <> ?)";
    private static final String FUNCTION = "SELECT code, %s FROM facts# WHERE shop <> ? GROUP BY code";

    private QueryCases() {}

    static List<Case> all() {
        return List.of(
                query("scan", SCAN.formatted("facts#")),
                ofFiles("scan of Parquet", "facts#"),
                query(
                        "filter by date",
                        "SELECT COUNT(*), SUM(amount) FROM facts# WHERE sold BETWEEN DATE '2022-01-01' + ? AND DATE '2022-02-01' + ?"),
                query("filter by key", "SELECT customer, amount, product FROM facts# WHERE id = ? * 17"),
                query(
                        "filter by list",
                        "SELECT COUNT(*), SUM(amount) FROM facts# WHERE shop IN (?, ? + 7, ? + 31, ? + 64) AND quantity > 20"),
                query("filter by LIKE", "SELECT COUNT(*), SUM(amount) FROM facts# WHERE product LIKE '%?_'"),
                query("join to a small table", JOIN.formatted("facts#", "customer")),
                query(
                        "join of large tables",
                        "SELECT code, SUM(amount - refund) FROM facts# JOIN refunds# ON fact = id WHERE shop <> ? GROUP BY code"),
                query(
                        "join, outer",
                        "SELECT COUNT(*), COUNT(refund), SUM(refund) FROM facts# LEFT JOIN refunds# ON fact = id WHERE shop <> ?"),
                query(
                        "join, NOT EXISTS",
                        "SELECT COUNT(*), SUM(amount) FROM facts# f WHERE NOT EXISTS (SELECT 1 FROM refunds# WHERE fact = f.id AND refund > ?)"),
                query("groups, few", FEW_GROUPS.formatted("facts#")),
                query("groups, many", MANY_GROUPS.formatted("customer", "facts#")),
                query("groups, one for most rows", MANY_GROUPS.formatted("product, shop", "facts#")),
                query(
                        "groups, ROLLUP",
                        "SELECT code, quantity, SUM(amount) FROM facts# WHERE shop <> ? GROUP BY ROLLUP (code, quantity)"),
                query("groups, median", FUNCTION.formatted("MEDIAN(weight)")),
                query("groups, deviation", FUNCTION.formatted("STDDEV(amount)")),
                query(
                        "DISTINCT",
                        "SELECT COUNT(*), SUM(customer) FROM (SELECT DISTINCT customer, code FROM facts# WHERE shop <> ?)"),
                query("DISTINCT, counted", FUNCTION.formatted("COUNT(DISTINCT product)")),
                query(
                        "set operator",
                        "SELECT COUNT(*) FROM (SELECT id FROM facts# WHERE shop <> ? INTERSECT SELECT fact FROM refunds#)"),
                sort("sort by number", "amount"),
                sort("sort by text", "product"),
                query(
                        "top-N",
                        "SELECT id, amount, product FROM facts# WHERE shop <> ? ORDER BY amount DESC, id FETCH FIRST 100 ROWS ONLY"),
                query(
                        "top-N of groups",
                        "SELECT customer, SUM(amount) s FROM facts# WHERE shop <> ? GROUP BY customer ORDER BY s DESC, customer FETCH FIRST 10 ROWS ONLY"),
                query("analytic rank", ANALYTIC.formatted("RANK() OVER (PARTITION BY shop ORDER BY amount)")),
                query(
                        "analytic running sum",
                        ANALYTIC.formatted("SUM(amount) OVER (PARTITION BY customer ORDER BY id)")),
                query("analytic LAG", ANALYTIC.formatted("amount - LAG(amount) OVER (PARTITION BY shop ORDER BY id)")),
                function("text, UPPER and SUBSTR", "MAX(UPPER(SUBSTR(product, 4, 8)) || code)"),
                function("text, INSTR and REPLACE", "SUM(INSTR(product, '?') + LENGTH(REPLACE(product, '1', 'one')))"),
                function("text, LPAD and TRIM", "MAX(LPAD(RTRIM(product, '0'), 16, '*'))"),
                query(
                        "text, regular expression",
                        FUNCTION.formatted("COUNT(CASE WHEN REGEXP_LIKE(product, '[1-4]+0*?$') THEN 1 END)"),
                        FUNCTION.formatted("COUNT(CASE WHEN regexp_matches(product, '[1-4]+0*?$') THEN 1 END)")),
                query(
                        "text, REGEXP_REPLACE",
                        FUNCTION.formatted("MAX(REGEXP_REPLACE(product, '[0-4]+', 'x'))"),
                        FUNCTION.formatted("MAX(regexp_replace(product, '[0-4]+', 'x', 'g'))")),
                function("dates, EXTRACT", "SUM(EXTRACT(YEAR FROM sold) + EXTRACT(HOUR FROM seen))"),
                query(
                        "dates, TRUNC",
                        "SELECT TRUNC(seen, 'MM'), SUM(amount) FROM facts# WHERE shop <> ? GROUP BY TRUNC(seen, 'MM')",
                        "SELECT CAST(date_trunc('month', seen) AS DATE), SUM(amount) FROM facts# WHERE shop <> ? GROUP BY 1"),
                query("dates, arithmetic", FUNCTION.formatted("MAX(LAST_DAY(sold + quantity))")),
                query(
                        "dates, TO_CHAR",
                        FUNCTION.formatted("MAX(TO_CHAR(seen, 'YYYY-MM-DD HH24:MI'))"),
                        FUNCTION.formatted("MAX(strftime(seen, '%Y-%m-%d %H:%M'))")),
                function(
                        "numbers, CASE and ROUND",
                        "SUM(CASE WHEN quantity > 25 THEN ROUND(amount * 0.93, 2) ELSE amount END)"),
                query(
                        "numbers, division",
                        "SELECT shop, SUM(amount / quantity) FROM facts# WHERE shop <> ? GROUP BY shop"),
                query("after deletes, scan", SCAN.formatted("thinned#")),
                ofFiles("after deletes, scan of Parquet", "thinned#"),
                query("after deletes, join", JOIN.formatted("thinned#", "customer")),
                query("after EXCHANGE, scan", SCAN.formatted("exchanged#")),
                query("wide table, two columns", "SELECT COUNT(*), SUM(c150) FROM wide# WHERE c40 <> ?"),
                query(
                        "wide table, every column",
                        "SELECT " + Table.eachWideColumn("SUM(c%d)", ", ") + " FROM wide# WHERE c40 <> ?"),
                query("long strings, search", "SELECT COUNT(*), SUM(LENGTH(body)) FROM notes# WHERE body LIKE '%a?b%'"),
                query("long strings, DISTINCT", "SELECT COUNT(DISTINCT body), MAX(body) FROM notes# WHERE id <> ?"),
                query("skew, groups", MANY_GROUPS.formatted("hot", "facts#")),
                query("skew, join", JOIN.formatted("facts#", "hot")),
                query("bare NUMBER, few groups", FEW_GROUPS.formatted("bare#")),
                query("bare NUMBER, many groups", MANY_GROUPS.formatted("customer", "bare#")),
                query("bare NUMBER, join", JOIN.formatted("bare#", "customer")),
                new Case(
                        "larger than the flash cache, scan",
                        Case.Kind.OVERFLOW,
                        round(SCAN.formatted("facts#"), SCAN.formatted("facts#_file"))));
    }

    private static Case function(String name, String aggregate) {
        return query(name, FUNCTION.formatted(aggregate));
    }

    /** Only a full sort finds the last rows by skipping all the others. */
    private static Case sort(String name, String key) {
        return new Case(name, Case.Kind.READ, (rig, random) -> {
            String sql = "SELECT id, %1$s FROM facts# ORDER BY %1$s, id OFFSET %2$d ROWS"
                    .formatted(key, rig.rows() - 1 - random.nextInt(100));
            return rig.race(sql, sql);
        });
    }

    private static Case ofFiles(String name, String table) {
        return query(
                name,
                "ALTER SESSION SET cell_flash_cache = FALSE; " + SCAN.formatted(table),
                SCAN.formatted(table + "_file"));
    }

    private static Case query(String name, String sql) {
        return query(name, sql, sql);
    }

    private static Case query(String name, String oracle, String duckDb) {
        return new Case(name, Case.Kind.READ, round(oracle, duckDb));
    }

    private static Case.Round round(String oracle, String duckDb) {
        return (rig, random) -> {
            String constant = String.valueOf(random.nextInt(100));
            return rig.race(oracle.replace("?", constant), duckDb.replace("?", constant));
        };
    }
}
