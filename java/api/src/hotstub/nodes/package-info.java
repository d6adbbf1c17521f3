/** The owner of inlined profiles, under the name that Truffle gives it. */
package hotstub.nodes;
