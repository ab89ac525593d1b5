package dev.granary.bench.tpch;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What Granary is told about the tables once they are loaded. */
public final class TpchKeys {
    private static final Map<String, String> PRIMARY = ImmutableMap.of(
            "region", "r_regionkey",
            "nation", "n_nationkey",
            "supplier", "s_suppkey",
            "customer", "c_custkey",
            "part", "p_partkey",
            "partsupp", "ps_partkey, ps_suppkey",
            "orders", "o_orderkey",
            "lineitem", "l_orderkey, l_linenumber");

    private static final String BY_SUPPLIER =
            " = s_suppkey AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey";

    private TpchKeys() {}

    /** The primary and foreign keys of TPC's schema, all validated. */
    public static List<String> keys() {
        return Stream.concat(
                        PRIMARY.entrySet().stream()
                                .map(key ->
                                        "ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(key.getKey(), key.getValue())),
                        Stream.of(
                                foreignKey("nation", "n_regionkey", "region"),
                                foreignKey("supplier", "s_nationkey", "nation"),
                                foreignKey("customer", "c_nationkey", "nation"),
                                foreignKey("partsupp", "ps_partkey", "part"),
                                foreignKey("partsupp", "ps_suppkey", "supplier"),
                                foreignKey("orders", "o_custkey", "customer"),
                                foreignKey("lineitem", "l_orderkey", "orders"),
                                foreignKey("lineitem", "l_partkey", "part"),
                                foreignKey("lineitem", "l_suppkey", "supplier"),
                                foreignKey("lineitem", "l_partkey, l_suppkey", "partsupp")))
                .toList();
    }

    /** Along each foreign key of the two tables that link others, on what rows are usually chosen or grouped by. */
    public static List<String> joinIndexes() {
        return List.of(
                index(
                        "lineitem_order",
                        "o_orderdate, o_orderstatus, o_orderpriority, o_shippriority, o_custkey",
                        "orders",
                        "l_orderkey = o_orderkey"),
                index(
                        "lineitem_customer",
                        "c_mktsegment, c_nationkey, n_name, r_name",
                        "orders, customer, nation, region",
                        "l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey AND n_regionkey = r_regionkey"),
                index(
                        "lineitem_supplier",
                        "s_nationkey, n_name, r_name",
                        "supplier, nation, region",
                        "l_suppkey" + BY_SUPPLIER),
                index("lineitem_part", "p_brand, p_type, p_container, p_size", "part", "l_partkey = p_partkey"),
                index(
                        "lineitem_cost",
                        "ps_supplycost",
                        "partsupp",
                        "l_partkey = ps_partkey AND l_suppkey = ps_suppkey"),
                index("partsupp_supplier", "n_name, r_name", "supplier, nation, region", "ps_suppkey" + BY_SUPPLIER),
                index("partsupp_part", "p_brand, p_type, p_size", "part", "ps_partkey = p_partkey"));
    }

    private static String foreignKey(String table, String columns, String parent) {
        return "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s".formatted(table, columns, parent);
    }

    /** Its name starts with that of its table. */
    private static String index(String name, String columns, String dimensions, String joins) {
        return "CREATE BITMAP INDEX %1$s ON %2$s (%3$s) FROM %2$s, %4$s WHERE %5$s"
                .formatted(name, name.substring(0, name.indexOf('_')), columns, dimensions, joins);
    }
}
