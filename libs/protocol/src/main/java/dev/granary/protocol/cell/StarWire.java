package dev.granary.protocol.cell;

import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.segment.DeletionVector;
import dev.granary.protocol.wire.CellWire;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A read's {@link Star} as protocol buffers. */
final class StarWire {
    private StarWire() {}

    static CellWire.Star encode(Star star) {
        CellWire.Star.Builder wire =
                CellWire.Star.newBuilder().putAllLenders(FragmentWire.encodeLenders(star.lenders()));
        for (Arrangement.Coding coding : star.arrangement().codings()) {
            CellWire.Coding.Builder links = wire.addCodingsBuilder();
            coding.links()
                    .forEach(link -> links.addLinksBuilder()
                            .setParent(link.parent())
                            .addAllFromColumnIds(link.fromColumnIds())
                            .addAllKeyColumnIds(link.keyColumnIds())
                            .addAllAttributeIds(link.attributeIds())
                            .setRows(FragmentWire.encode(link.rows())));
        }
        star.arrangement()
                .order()
                .forEach(key -> wire.addOrderBuilder()
                        .setCoding(key.coding())
                        .setLink(key.link())
                        .setColumnId(key.columnId()));
        star.joined()
                .forEach(column -> wire.addJoinedBuilder()
                        .setCoding(column.coding())
                        .setLink(column.link())
                        .setColumnId(column.columnId()));
        return wire.build();
    }

    static Star decode(CellWire.Star wire, Function<CellWire.Deletions, DeletionVector> vectors) {
        List<Arrangement.Coding> codings = wire.getCodingsList().stream()
                .map(coding -> new Arrangement.Coding(coding.getLinksList().stream()
                        .map(link -> new Arrangement.Link(
                                link.getParent(),
                                List.copyOf(link.getFromColumnIdsList()),
                                List.copyOf(link.getKeyColumnIdsList()),
                                List.copyOf(link.getAttributeIdsList()),
                                FragmentWire.decode(link.getRows(), vectors)))
                        .toList()))
                .toList();
        List<Arrangement.SortKey> order = wire.getOrderList().stream()
                .map(key -> new Arrangement.SortKey(key.getCoding(), key.getLink(), key.getColumnId()))
                .toList();
        return new Star(
                new Arrangement(codings, order),
                FragmentWire.decodeLenders(wire.getLendersMap()),
                wire.getJoinedList().stream()
                        .map(column -> new Star.Joined(column.getCoding(), column.getLink(), column.getColumnId()))
                        .toList());
    }

    /** The segments of a read and of its dimensions. */
    static Stream<CellWire.SegmentFile> segmentsOf(CellWire.TableRead read) {
        return Stream.concat(
                read.getSegmentsList().stream(),
                read.getStar().getCodingsList().stream()
                        .flatMap(coding -> coding.getLinksList().stream())
                        .flatMap(link -> link.getRows().getSegmentsList().stream()));
    }
}
