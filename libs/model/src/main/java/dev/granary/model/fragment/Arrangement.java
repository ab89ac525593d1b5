package dev.granary.model.fragment;

import java.util.List;
import java.util.stream.Stream;

/**
 * How the flash cache holds a table that is clustered or has join indexes. Two are equal only if their dimensions have
 * the same rows, so codes that were made for one are right for the other.
 */
public record Arrangement(List<Coding> codings, List<SortKey> order) {
    public static final Arrangement NONE = new Arrangement(List.of(), List.of());
    /** Stands for the arranged table itself, in the place of a link or a coding. */
    public static final int FACTS = -1;

    /** The attributes that each row has in a dimension and those behind that. Those that are text share one code. */
    public record Coding(List<Link> links) {}

    /**
     * A dimension table.
     *
     * @param parent the earlier link that refers to it; {@link #FACTS} for the first
     * @param rows all its segments
     */
    public record Link(
            int parent,
            List<Integer> fromColumnIds,
            List<Integer> keyColumnIds,
            List<Integer> attributeIds,
            TableRead rows) {}

    public record SortKey(int coding, int link, int columnId) {}

    public Stream<TableRead> dimensions() {
        return codings.stream().flatMap(coding -> coding.links.stream()).map(Link::rows);
    }

    /** Whether they differ at most in their dimensions' rows. */
    public boolean isDeclaredLike(Arrangement other) {
        return order.equals(other.order) && declared().equals(other.declared());
    }

    private List<List<Object>> declared() {
        return codings.stream()
                .flatMap(coding -> coding.links.stream())
                .map(link -> List.<Object>of(
                        link.parent, link.fromColumnIds, link.rows.tableId(), link.keyColumnIds, link.attributeIds))
                .toList();
    }
}
