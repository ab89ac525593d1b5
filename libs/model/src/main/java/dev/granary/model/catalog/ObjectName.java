package dev.granary.model.catalog;

/** The name of a table or view. Both parts are exact: unquoted names were folded to upper case by the parser. */
public record ObjectName(String schema, String name) {
    /** The name of something that belongs to the whole warehouse. */
    public static ObjectName global(String name) {
        return new ObjectName("", name);
    }

    /** The name of something that belongs to a table, whatever that is called. */
    public static ObjectName ofTable(long tableId) {
        return new ObjectName("", Long.toString(tableId));
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
