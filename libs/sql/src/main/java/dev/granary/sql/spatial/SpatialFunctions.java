package dev.granary.sql.spatial;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.spatial.Geometries;
import dev.granary.spatial.Relation;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.function.Arguments;
import dev.granary.sql.function.FunctionTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** The spatial functions, under Oracle's names and under the standard's. */
public final class SpatialFunctions {
    private static final Primitive PARSE =
            new Primitive("SDO_GEOMETRY", call -> call.java(JavaFunction.GEOMETRY_OF_TEXT, PhysicalType.TEXT));
    private static final Primitive LIST = new Primitive(
            "SDO_ARRAY",
            call -> Code.of(
                    call.all().stream()
                            .map(number -> "CAST(" + number.text() + " AS VARCHAR)")
                            .collect(Collectors.joining(", ',', ", "concat(", ")")),
                    PhysicalType.TEXT));
    private static final Primitive SRID = new Primitive(
            "SRID",
            call -> Code.of(
                    "coalesce(" + call.get(0).text() + ", 0)", call.get(0).width()));
    private static final Primitive POINT_TYPE = new Primitive("SDO_POINT_TYPE", call -> {
        throw misplacedPoint();
    });
    /** The same for all the rows of one run of a fragment, and another for the next. */
    private static final Primitive RUN = Primitive.of("RUN", "epoch_us(now())", PhysicalType.INT64);

    private static final String WITHIN_DISTANCE = "ST_DWITHIN";
    private static final Set<String> PREDICATES = Stream.concat(
                    Stream.of(WITHIN_DISTANCE), Stream.of(Relation.values()).map(Relation::name))
            .collect(Collectors.toUnmodifiableSet());
    private static final Map<String, Relation> MASKS =
            Map.of("ANYINTERACT", Relation.INTERSECTS, "CONTAINS", Relation.SURROUNDS, "INSIDE", Relation.INSIDE);
    private static final RexNode NO_DISTANCE = Expressions.constant(new Datum.Real(0), SqlType.BINARY_DOUBLE);

    private SpatialFunctions() {}

    public static void addTo(FunctionTable table) {
        addConstructors(table);
        addMeasures(table);
        addPredicates(table);
    }

    /** From text or from another geometry. */
    public static RexNode convert(RexNode value, SqlType target) {
        SqlType source = Types.of(value);
        return source.isGeometry() && (source.equals(target) || target.equals(SqlType.GEOMETRY))
                ? value
                : Expressions.call(PARSE, target, value, Expressions.number(Geometries.sridOf(target)));
    }

    /** The value without a conversion that storing it in a column of this type would repeat. */
    public static RexNode unconverted(RexNode value, SqlType column) {
        return column.isGeometry()
                        && Expressions.is(value, PARSE)
                        && value.equals(convert(Expressions.operands(value).get(0), column))
                ? Expressions.operands(value).get(0)
                : value;
    }

    /** Whether it is true only of two geometries that meet, or that lie within its third operand of each other. */
    static boolean isPredicate(RexNode condition) {
        return Expressions.meaning(condition) instanceof Meaning.Scalar scalar
                && PREDICATES.contains(scalar.function().name());
    }

    private static void addConstructors(FunctionTable table) {
        table.add("SDO_GEOMETRY", 1, 5, SpatialFunctions::construct);
        for (String name : List.of("SDO_UTIL.FROM_WKTGEOMETRY", "ST_GEOMFROMTEXT")) {
            table.add(name, 1, 2, SpatialFunctions::parse);
        }
        for (String name : List.of("SDO_UTIL.FROM_GEOJSON", "ST_GEOMFROMGEOJSON")) {
            table.add(name, 1, 1, args -> convert(args.text(0), SqlType.GEODETIC));
        }
        table.add("ST_MAKEVALID", 1, 2, args -> call("ST_MAKEVALID", SqlType.GEOMETRY, args.text(0), srid(args, 1)));
        table.add("ST_POINT", 2, 3, args -> point(args.asDouble(0), args.asDouble(1), srid(args, 2)));
        table.add(
                "ST_MAKEENVELOPE",
                4,
                5,
                args -> call(
                        "ST_MAKEENVELOPE",
                        SqlType.GEOMETRY,
                        args.asDouble(0),
                        args.asDouble(1),
                        args.asDouble(2),
                        args.asDouble(3),
                        srid(args, 4)));
        table.add("SDO_POINT_TYPE", 3, 3, args -> {
            if (!Expressions.isNull(args.get(2))) {
                throw new GranaryException(ErrorCode.NOT_SUPPORTED, "Give a point that has a height as WKT");
            }
            return Expressions.call(POINT_TYPE, SqlType.TEXT, args.asDouble(0), args.asDouble(1));
        });
        for (String name : List.of("SDO_ELEM_INFO_ARRAY", "SDO_ORDINATE_ARRAY")) {
            table.add(
                    name,
                    1,
                    999,
                    args -> Expressions.call(
                            LIST,
                            SqlType.CLOB,
                            IntStream.range(0, args.count())
                                    .mapToObj(args::asDouble)
                                    .toList()));
        }
    }

    private static void addMeasures(FunctionTable table) {
        ofOne(table, SqlType.CLOB, "ST_ASTEXT", "SDO_UTIL.TO_WKTGEOMETRY");
        ofOne(table, SqlType.CLOB, "ST_ASGEOJSON", "SDO_UTIL.TO_GEOJSON");
        ofOne(table, SqlType.NUMBER, "ST_SRID");
        Stream.of("ST_X", "ST_Y", "ST_AREA", "ST_LENGTH").forEach(name -> ofOne(table, SqlType.BINARY_DOUBLE, name));
        table.add(
                "ST_HILBERT",
                1,
                2,
                args -> call(
                        "ST_HILBERT", SqlType.NUMBER, args.count() == 1 ? List.of(geometry(args, 0, 0)) : both(args)));
        table.add("ST_DISTANCE", 2, 2, args -> call("ST_DISTANCE", SqlType.BINARY_DOUBLE, both(args)));
        // Oracle's take a tolerance, which exact arithmetic has no use for, and then a unit.
        table.add("SDO_GEOM.SDO_AREA", 1, 3, args -> inUnit("ST_AREA", List.of(geometry(args, 0, 0)), args));
        table.add("SDO_GEOM.SDO_LENGTH", 1, 3, args -> inUnit("ST_LENGTH", List.of(geometry(args, 0, 0)), args));
        table.add("SDO_GEOM.SDO_DISTANCE", 2, 4, args -> inUnit("ST_DISTANCE", both(args), args));
    }

    private static void addPredicates(FunctionTable table) {
        MASKS.forEach((mask, relation) -> table.add("SDO_" + mask, 2, 2, args -> relate(relation, args)));
        for (Relation relation : List.of(Relation.INTERSECTS, Relation.CONTAINS, Relation.WITHIN)) {
            table.add("ST_" + relation, 2, 2, args -> relate(relation, args));
        }
        table.add("SDO_RELATE", 3, 3, args -> {
            Relation relation = MASKS.get(args.keyword(2).replaceFirst("MASK\\s*=\\s*", ""));
            if (relation == null) {
                throw new GranaryException(ErrorCode.NOT_SUPPORTED, "The mask must be ANYINTERACT, CONTAINS or INSIDE");
            }
            return relate(relation, args);
        });
        table.add(WITHIN_DISTANCE, 3, 3, args -> predicate(WITHIN_DISTANCE, both(args), args.asDouble(2)));
        table.add(
                "SDO_WITHIN_DISTANCE",
                3,
                3,
                args -> predicate(
                        WITHIN_DISTANCE, both(args), call("RANGE", SqlType.BINARY_DOUBLE, args.text(2)), args.text(2)));
    }

    private static RexNode construct(Arguments args) {
        if (args.count() == 2 && args.type(0).isNumeric()) {
            return point(args.asDouble(0), args.asDouble(1), Expressions.number(Geometries.WGS_84));
        } else if (args.count() <= 2) {
            return parse(args);
        } else if (args.count() < 5) {
            throw new GranaryException(ErrorCode.WRONG_ARGUMENT_COUNT, "SDO_GEOMETRY takes 1, 2 or 5 arguments");
        } else if (!Expressions.isNull(args.get(3))) {
            return call("ELEMENTS", SqlType.GEOMETRY, args.whole(0), srid(args, 1), args.text(3), args.text(4));
        } else if (!Expressions.is(args.get(2), POINT_TYPE)
                || !Datum.of(2001).equals(Expressions.constantValue(args.get(0)))) {
            throw misplacedPoint();
        }
        List<RexNode> position = Expressions.operands(args.get(2));
        return point(position.get(0), position.get(1), srid(args, 1));
    }

    private static GranaryException misplacedPoint() {
        return new GranaryException(
                ErrorCode.INVALID_GEOMETRY,
                "A point is written SDO_GEOMETRY(2001, srid, SDO_POINT_TYPE(x, y, NULL), NULL, NULL)");
    }

    private static RexNode parse(Arguments args) {
        return Expressions.call(PARSE, SqlType.GEOMETRY, args.text(0), srid(args, 1));
    }

    private static RexNode point(RexNode x, RexNode y, RexNode srid) {
        return call("ST_POINT", SqlType.GEOMETRY, x, y, srid);
    }

    private static RexNode srid(Arguments args, int index) {
        return index < args.count()
                ? Expressions.call(SRID, SqlType.NUMBER, args.whole(index))
                : Expressions.number(Geometries.PLANE);
    }

    private static void ofOne(FunctionTable table, SqlType type, String... names) {
        Stream.of(names).forEach(name -> table.add(name, 1, 1, args -> call(names[0], type, geometry(args, 0, 0))));
    }

    private static RexNode inUnit(String name, List<RexNode> geometries, Arguments args) {
        int unit = geometries.size() + 1;
        boolean given = unit < args.count() && !Expressions.isNull(args.get(unit));
        if (args.count() == unit && args.type(unit - 1).isText() && !Expressions.isUntyped(args.get(unit - 1))) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH, "A tolerance, such as 0.005, must come before the unit");
        }
        return call(
                name,
                SqlType.BINARY_DOUBLE,
                Stream.concat(geometries.stream(), given ? Stream.of(args.text(unit)) : Stream.empty())
                        .toList());
    }

    private static RexNode relate(Relation relation, Arguments args) {
        return predicate(relation.name(), both(args));
    }

    /** In a join, their ranges of x are compared too. The engine joins on two such conditions, and would compute more for each pair. */
    private static RexNode predicate(String name, List<RexNode> geometries, RexNode... rest) {
        List<RexNode> conditions = new ArrayList<>();
        RexNode distance = rest.length == 0 ? NO_DISTANCE : rest[0];
        if (geometries.stream().noneMatch(Expressions::isFixed) && Expressions.isFixed(distance)) {

            // Ranges in two systems may never overlap, which would hide the mistake.
            boolean declared = geometries.stream().map(Types::of).anyMatch(SqlType.GEODETIC::equals);
            RexNode run = declared ? Expressions.number(0) : Expressions.call(RUN, SqlType.NUMBER);
            conditions.add(Expressions.test(
                    SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
                    bound(geometries.get(0), 0, NO_DISTANCE, run),
                    bound(geometries.get(1), 2, distance, run)));
            conditions.add(Expressions.test(
                    SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
                    bound(geometries.get(0), 2, NO_DISTANCE, run),
                    bound(geometries.get(1), 0, distance, run)));
        }
        conditions.add(call(
                name,
                SqlType.BOOLEAN,
                Stream.concat(geometries.stream(), Stream.of(rest)).toList()));
        return Expressions.and(conditions);
    }

    private static RexNode bound(RexNode geometry, int side, RexNode distance, RexNode run) {
        return call("BOUND", SqlType.BINARY_DOUBLE, geometry, Expressions.number(side), distance, run);
    }

    private static List<RexNode> both(Arguments args) {
        return List.of(geometry(args, 0, 1), geometry(args, 1, 0));
    }

    /** Text that names no SRID takes the one that the other argument is declared with. */
    private static RexNode geometry(Arguments args, int index, int other) {
        return args.conversions()
                .toFamilyOf(
                        args.get(index),
                        args.type(other).isGeometry() && args.type(index).isText()
                                ? args.type(other)
                                : SqlType.GEOMETRY);
    }

    private static RexNode call(String name, SqlType type, RexNode... operands) {
        return call(name, type, List.of(operands));
    }

    private static RexNode call(String name, SqlType type, List<RexNode> operands) {
        Width result = Width.of(type.kind() == SqlType.Kind.NUMBER ? PhysicalType.INT64 : PhysicalType.narrowest(type));
        Code function = Literals.of(Datum.of(name), SqlType.TEXT);
        return Expressions.call(
                new Primitive(
                        name,
                        call -> call.java(
                                JavaFunction.LIBRARY,
                                result,
                                Stream.concat(call.all().stream(), Stream.of(function))
                                        .toArray(Code[]::new))),
                type,
                operands);
    }
}
