package dev.granary.protocol.cell;

import com.google.common.collect.Maps;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.encryption.Seal;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.JavaCall;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.fragment.Operator;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.workload.Share;
import dev.granary.protocol.wire.CellWire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fragments as protocol buffers. Every query sends one, and as JSON a long segment list would cost milliseconds. */
public final class FragmentWire {
    private FragmentWire() {}

    static CellWire.ExecuteRequest.Builder encode(Fragment fragment) {
        CellWire.ExecuteRequest.Builder request = CellWire.ExecuteRequest.newBuilder();
        // These are not parts there, since an older cell would refuse one that it does not know.
        for (Fragment.Part part : fragment.parts()) {
            if (part instanceof Fragment.Grouping grouping) {
                request.setGroupedRows(grouping.rows()).setAggregates(grouping.aggregates());
            }
        }
        request.setProfiled(fragment.parts().contains(new Fragment.Profile()))
                .addAllParts(encodeParts(fragment.parts()))
                .addAllShortcut(encodeParts(fragment.shortcut()));
        for (JavaCall call : fragment.javaCalls()) {
            request.addJavaCalls(CellWire.JavaCall.newBuilder()
                    .setFunction(call.function().name())
                    .addAllArguments(
                            call.arguments().stream().map(FragmentWire::encode).toList())
                    .setResult(encode(call.result()))
                    .setConstants(call.constants()));
        }
        for (Share share = fragment.share(); share != null; ) {
            Share.Demotion demotion = share.demotion();
            request.addShares(CellWire.GroupShare.newBuilder()
                    .setStatement(share.statement())
                    .setGroup(share.group())
                    .setPercent(share.percent())
                    .setDegree(share.degree())
                    .setLastsMillis(demotion == null ? 0 : demotion.afterMillis()));
            share = demotion == null ? null : demotion.to();
        }
        return request.putAllLenders(encodeLenders(fragment.lenders()));
    }

    private static List<CellWire.FragmentPart> encodeParts(List<Fragment.Part> parts) {
        List<CellWire.FragmentPart> encoded = new ArrayList<>();
        for (Fragment.Part part : parts) {
            CellWire.FragmentPart.Builder wire = CellWire.FragmentPart.newBuilder();
            if (part instanceof Fragment.Text text) {
                encoded.add(wire.setText(text.sql()).build());
            } else if (part instanceof Fragment.Input input) {
                encoded.add(wire.setInputId(input.id()).build());
            } else if (part instanceof TableRead read) {
                encoded.add(wire.setRead(encode(read)).build());
            } else if (part instanceof Fragment.AnyOrder) {
                encoded.add(wire.setAnyOrder(true).build());
            }
        }
        return encoded;
    }

    public static CellWire.FragmentReport report(long busyNanos, List<Operator> operators) {
        CellWire.FragmentReport.Builder report =
                CellWire.FragmentReport.newBuilder().setBusyNanos(busyNanos);
        operators.forEach(operator -> report.addOperators(CellWire.Operator.newBuilder()
                .setKind(operator.kind().name())
                .setName(operator.name())
                .addAllTableIds(operator.tables())
                .addAllInputIds(operator.inputs())
                .setRows(operator.rows())
                .setNanos(operator.nanos())));
        return report.build();
    }

    static List<Operator> operatorsIn(CellWire.FragmentReport report) {
        return report.getOperatorsList().stream()
                .map(wire -> new Operator(
                        Operator.Kind.valueOf(wire.getKind()),
                        wire.getName(),
                        Set.copyOf(wire.getTableIdsList()),
                        Set.copyOf(wire.getInputIdsList()),
                        wire.getRows(),
                        wire.getNanos()))
                .toList();
    }

    private static @Nullable Share decodeShares(List<CellWire.GroupShare> shares) {
        if (shares.isEmpty()) {
            return null;
        }
        CellWire.GroupShare first = shares.get(0);
        Share next = decodeShares(shares.subList(1, shares.size()));
        return new Share(
                first.getStatement(),
                first.getGroup(),
                first.getPercent(),
                first.getDegree(),
                next == null ? null : new Share.Demotion(first.getLastsMillis(), next));
    }

    static Map<String, CellWire.Lender> encodeLenders(Map<String, CellInfo> lenders) {
        return Maps.transformValues(
                lenders,
                cell -> CellWire.Lender.newBuilder()
                        .setCellId(cell.id())
                        .setAddress(cell.address())
                        .build());
    }

    static Map<String, CellInfo> decodeLenders(Map<String, CellWire.Lender> lenders) {
        return Map.copyOf(Maps.transformValues(lenders, cell -> new CellInfo(cell.getCellId(), cell.getAddress())));
    }

    static CellWire.TableRead encode(TableRead read) {
        CellWire.TableRead.Builder wire = CellWire.TableRead.newBuilder()
                .setTableId(read.tableId())
                .setFlashCache(read.flashCache().name())
                .addAllColumnIds(read.columnIds())
                .addAllHarmlessSegmentIds(read.harmlessMarks())
                .setStar(StarWire.encode(read.star()));
        read.columnTypes().forEach((id, type) -> wire.putColumnTypes(id, encode(type)));
        Map<List<FileColumn>, Integer> layoutIndexes = new HashMap<>();
        for (SegmentFile segment : read.segments()) {
            int layoutIndex = layoutIndexes.computeIfAbsent(
                    segment.layout(), layout -> wire.addLayouts(encode(layout)).getLayoutsCount() - 1);
            CellWire.SegmentFile.Builder file = CellWire.SegmentFile.newBuilder()
                    .setId(segment.id())
                    .setRows(segment.rows())
                    .setChecksum(segment.checksum())
                    .setLayoutIndex(layoutIndex);
            Seal seal = segment.seal();
            if (seal != null) {
                file.setSeal(CellWire.Seal.newBuilder().setKeyId(seal.keyId()).setSalt(seal.salt()));
            }
            wire.addSegments(
                    segment.deleted().isEmpty() ? file : file.setDeleted(VectorExchange.describe(segment.deleted())));
        }
        return wire.build();
    }

    private static CellWire.Layout encode(List<FileColumn> layout) {
        CellWire.Layout.Builder wire = CellWire.Layout.newBuilder();
        for (FileColumn column : layout) {
            wire.addColumns(CellWire.FileColumn.newBuilder()
                    .setColumnId(column.columnId())
                    .setNameInFile(column.nameInFile())
                    .setType(encode(column.type())));
        }
        return wire.build();
    }

    private static CellWire.PhysicalType encode(PhysicalType type) {
        return CellWire.PhysicalType.newBuilder()
                .setKind(type.kind().name())
                .setScale(type.scale())
                .build();
    }

    private static List<Fragment.Part> decodeParts(
            List<CellWire.FragmentPart> encoded, Function<CellWire.Deletions, DeletionVector> vectors) {
        List<Fragment.Part> parts = new ArrayList<>();
        for (CellWire.FragmentPart part : encoded) {
            parts.add(
                    switch (part.getPartCase()) {
                        case TEXT -> new Fragment.Text(part.getText());
                        case INPUT_ID -> new Fragment.Input(part.getInputId());
                        case READ -> decode(part.getRead(), vectors);
                        case ANY_ORDER -> new Fragment.AnyOrder();
                        case PART_NOT_SET -> throw new IllegalArgumentException("A newer kind of fragment part");
                    });
        }
        return parts;
    }

    public static Fragment decode(
            CellWire.ExecuteRequest request, Function<CellWire.Deletions, DeletionVector> vectors) {
        List<Fragment.Part> parts = decodeParts(request.getPartsList(), vectors);
        if (request.getGroupedRows() > 0) {
            parts.add(new Fragment.Grouping(request.getGroupedRows(), request.getAggregates()));
        }
        if (request.getProfiled()) {
            parts.add(new Fragment.Profile());
        }
        Set<JavaCall> calls = new HashSet<>();
        for (CellWire.JavaCall call : request.getJavaCallsList()) {
            calls.add(new JavaCall(
                    JavaFunction.valueOf(call.getFunction()),
                    call.getArgumentsList().stream().map(FragmentWire::decode).toList(),
                    decode(call.getResult()),
                    call.getConstants()));
        }
        return new Fragment(
                parts,
                decodeParts(request.getShortcutList(), vectors),
                calls,
                decodeLenders(request.getLendersMap()),
                decodeShares(request.getSharesList()));
    }

    public static TableRead decode(CellWire.TableRead wire, Function<CellWire.Deletions, DeletionVector> vectors) {
        Map<Integer, PhysicalType> types = new HashMap<>();
        wire.getColumnTypesMap().forEach((id, type) -> types.put(id, decode(type)));
        List<List<FileColumn>> layouts =
                wire.getLayoutsList().stream().map(FragmentWire::decode).toList();
        return new TableRead(
                wire.getTableId(),
                FlashCachePolicy.valueOf(wire.getFlashCache()),
                types,
                List.copyOf(wire.getColumnIdsList()),
                wire.getSegmentsList().stream()
                        .map(segment -> new SegmentFile(
                                segment.getId(),
                                segment.getRows(),
                                segment.getChecksum(),
                                layouts.get(segment.getLayoutIndex()),
                                segment.hasDeleted() ? vectors.apply(segment.getDeleted()) : DeletionVector.NONE,
                                segment.hasSeal()
                                        ? new Seal(
                                                segment.getSeal().getKeyId(),
                                                segment.getSeal().getSalt())
                                        : null))
                        .toList(),
                new HashSet<>(wire.getHarmlessSegmentIdsList()),
                StarWire.decode(wire.getStar(), vectors));
    }

    private static List<FileColumn> decode(CellWire.Layout layout) {
        return layout.getColumnsList().stream()
                .map(column -> new FileColumn(column.getColumnId(), column.getNameInFile(), decode(column.getType())))
                .toList();
    }

    private static PhysicalType decode(CellWire.PhysicalType type) {
        return new PhysicalType(PhysicalType.Kind.valueOf(type.getKind()), type.getScale());
    }
}
