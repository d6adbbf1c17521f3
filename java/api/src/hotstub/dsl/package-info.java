/** The fields in which inlined profiles keep their state, under the names that Truffle gives them. */
package hotstub.dsl;
